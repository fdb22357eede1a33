"""SSH keys in OpenSSH's formats."""

import base64
import hashlib
import time
from typing import Literal, NamedTuple

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

RSA_BITS = 3072
QUOTES = "\"'`\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
PrivateKey = ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


class KeyMaterial(NamedTuple):
    private: str
    public: str


class Locked(ValueError):
    """The key needs its passphrase."""


def generate(kind: Literal["ed25519", "rsa"] = "ed25519") -> KeyMaterial:
    key = (
        rsa.generate_private_key(public_exponent=65537, key_size=RSA_BITS)
        if kind == "rsa"
        else ed25519.Ed25519PrivateKey.generate()
    )
    return _material(key)


def _material(key: PrivateKey) -> KeyMaterial:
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
    if "PRIVATE KEY" in text:
        raise ValueError("This is a private key. Give its public half, the .pub file.")
    if len(_visible(text).splitlines()) > 1:
        raise ValueError("An SSH public key is one line, and this has several.")
    try:
        line = " ".join(_words(text))
        serialization.load_ssh_public_key(line.encode())
    except (ValueError, UnsupportedAlgorithm, NotImplementedError) as error:
        raise ValueError('This is not an SSH public key such as "ssh-ed25519 AAAA…".') from error
    return line


def _visible(text: str) -> str:
    return "".join(each for each in text if each.isprintable() or each.isspace()).strip()


def _words(text: str) -> list[str]:
    """Of a public key or a certificate, without what pasting adds. Raises ValueError."""
    line = _visible(text).removesuffix(",")
    bare = line.strip(QUOTES)
    if line[:1] in QUOTES or set(bare).isdisjoint(QUOTES):  # Otherwise they are the comment's.
        line = bare
    kind, blob, *comment = line.split()
    # cryptography skips whatever is not base64, and sshd does not.
    return [kind, base64.b64encode(base64.b64decode(blob.encode())).decode(), *comment]


def load_private(text: str) -> serialization.SSHPrivateKeyTypes:
    """Raises ValueError."""
    try:
        return serialization.load_ssh_private_key(text.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ValueError("The private key is not in OpenSSH's format, or has a password.") from None


def unlock(text: str, passphrase: str = "") -> KeyMaterial:
    """A key in any of ssh-keygen's formats, as OpenSSH's with no passphrase. Raises ValueError."""
    data = "".join(f"{line.strip()}\n" for line in text.strip("\ufeff \r\n").splitlines()).encode()
    if data.startswith(b"PuTTY"):
        raise ValueError("This is a PuTTY key. Have PuTTYgen export it as an OpenSSH key.")
    if b"PRIVATE KEY-----" not in data:
        raise ValueError('This is not a private key, which starts with "-----BEGIN".')
    is_openssh = b"OPENSSH PRIVATE" in data
    load = serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key
    try:
        try:
            key = load(data, None)
        except TypeError:
            if not passphrase:
                raise
            key = load(data, passphrase.encode())
    except TypeError:
        raise Locked("The private key needs its passphrase.") from None
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("The private key is damaged, or the passphrase is wrong.") from None
    if not isinstance(key, PrivateKey):
        raise ValueError("Only Ed25519, ECDSA and RSA keys can be used.")
    return _material(key)


def is_locked(text: str) -> bool:
    try:
        unlock(text)
    except ValueError as error:
        return isinstance(error, Locked)
    return False


def check_certificate(text: str, public: str) -> str:
    """A user certificate for that key, as one line. Raises ValueError."""
    try:
        line = " ".join(_words(text)[:2])
        found = serialization.load_ssh_public_identity(line.encode())
    except (ValueError, UnsupportedAlgorithm):
        found = None
    if not isinstance(found, serialization.SSHCertificate):
        raise ValueError("This is not an SSH certificate. Give the -cert.pub file.")
    if found.type is not serialization.SSHCertificateType.USER:
        raise ValueError("This is a host's certificate, and not a user's.")
    if found.public_key() != serialization.load_ssh_public_key(public.encode()):
        raise ValueError("The certificate is for another key.")
    if found.valid_before < time.time():
        raise ValueError("The certificate has expired.")
    return line


def fingerprint(public: str) -> str:
    """As `ssh-keygen -l` prints it: "SHA256:…"."""
    digest = hashlib.sha256(base64.b64decode(check_public(public).split()[1])).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")
