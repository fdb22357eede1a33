"""SSH keys in OpenSSH's formats."""

import base64
import hashlib
from typing import Literal, NamedTuple

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

RSA_BITS = 3072


class KeyMaterial(NamedTuple):
    private: str
    public: str


def generate(kind: Literal["ed25519", "rsa"] = "ed25519") -> KeyMaterial:
    key = (
        rsa.generate_private_key(public_exponent=65537, key_size=RSA_BITS)
        if kind == "rsa"
        else ed25519.Ed25519PrivateKey.generate()
    )
    private = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.OpenSSH,
        serialization.NoEncryption(),
    )
    public = key.public_key().public_bytes(
        serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    )
    return KeyMaterial(private.decode(), public.decode())


def check_public(text: str) -> str:
    """The key as one line that is safe to add to authorized_keys. Raises ValueError."""
    line = text.strip()
    if "PRIVATE KEY" in line:
        raise ValueError("This is a private key. Give its public half, the .pub file.")
    if len(line.splitlines()) > 1:
        raise ValueError("An SSH public key is one line, and this has several.")
    try:
        serialization.load_ssh_public_key(line.encode())
    except (ValueError, UnsupportedAlgorithm, NotImplementedError) as error:
        raise ValueError('This is not an SSH public key such as "ssh-ed25519 AAAA…".') from error
    return line


def load_private(text: str) -> serialization.SSHPrivateKeyTypes:
    """Raises ValueError."""
    try:
        return serialization.load_ssh_private_key(text.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ValueError("The private key is not in OpenSSH's format, or has a password.") from None


def fingerprint(public: str) -> str:
    """As `ssh-keygen -l` prints it: "SHA256:…"."""
    digest = hashlib.sha256(base64.b64decode(check_public(public).split()[1])).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")
