"""Finds a machine's key in a pasted known_hosts, as sshd(8) describes the format."""

import base64
import hmac
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from nodes.reach.cloud_init import KEY_KINDS
from nodes.ssh.keys import check_public

MOST_PATTERNS = 2000
"""Of hashed entries and wildcards, each of which is tried for each machine."""


def matches(name: str, patterns: Iterable[str]) -> bool:
    """OpenSSH's patterns: `*`, `?`, and `!` for an exception."""
    hits = [each.startswith("!") for each in patterns if _fits(name, each.removeprefix("!"))]
    return bool(hits) and not any(hits)


def _fits(name: str, pattern: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return name == pattern
    return fnmatchcase(name, pattern.replace("[", "[[]"))


class KnownHosts:
    def __init__(self, text: str) -> None:
        """Raises ValueError."""
        self.notes: list[str] = []
        self._plain: defaultdict[str, list[str]] = defaultdict(list)
        self._patterns: list[tuple[list[str], str]] = []
        self._hashed: list[tuple[bytes, bytes, str]] = []
        self._revoked: set[str] = set()
        for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
            if (words := line.split()) and not words[0].startswith("#"):
                try:
                    self._take(number, words)
                except ValueError:
                    fault = f'Line {number} of known_hosts is not like "HOST ssh-ed25519 AAAA…".'
                    raise ValueError(fault) from None
        if len(self._hashed) + len(self._patterns) > MOST_PATTERNS:
            raise ValueError(f"known_hosts has over {MOST_PATTERNS:,} hashed or wildcard entries.")

    def _take(self, number: int, words: list[str]) -> None:
        marker = words.pop(0) if words[0].startswith("@") else ""
        hosts, kind, blob, *_ = words
        if marker == "@cert-authority" or kind.startswith(("ssh-dss", "sk-")):
            self.notes.append(f"Line {number} of known_hosts: {marker or kind} is not supported.")
            return
        key = check_public(f"{kind} {blob}")
        if marker == "@revoked":
            self._revoked.add(key)
        elif marker:
            raise ValueError(marker)
        elif hosts.startswith("|1|"):
            salt, digest = map(base64.b64decode, hosts[3:].split("|"))
            self._hashed.append((salt, digest, key))
        elif re.search(r"[*?!]", hosts):
            self._patterns.append((hosts.lower().split(","), key))
        else:
            for host in hosts.lower().split(","):
                self._plain[host].append(key)

    def key_of(self, address: str, port: int = 22) -> str:
        """The best of its keys, or nothing. Raises ValueError where all of them are revoked."""
        name = address if port == 22 else f"[{address}]:{port}"
        found = [
            *self._plain.get(name, ()),
            *(key for patterns, key in self._patterns if matches(name, patterns)),
            *(k for salt, h, k in self._hashed if hmac.digest(salt, name.encode(), "sha1") == h),
        ]
        good = [key for key in reversed(found) if key not in self._revoked]  # The newest first.
        if found and not good:
            raise ValueError(f"known_hosts says that the key of {name} is revoked.")
        return min(good, key=_rank, default="")


def _rank(key: str) -> int:
    kind = key.split()[0]
    return KEY_KINDS.index(kind) if kind in KEY_KINDS else len(KEY_KINDS)
