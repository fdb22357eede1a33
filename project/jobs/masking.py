"""Keeps secrets out of text that comes from outside, such as a provider's error or a node's log."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

MASK = "******"
# Shorter secrets are masked only as whole words, or "1" would shred every message.
SHORT = 6


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.secrets: set[str] = set()
        # By their first characters, so that a text costs the same however many secrets there are.
        self._spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._lengths: set[int] = set()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        if secret in self.secrets or not secret.strip():
            return
        self.secrets.add(secret)
        data = secret.encode(errors="replace")
        encoded = (json.dumps(secret)[1:-1], quote(data, ""), base64.b64encode(data).decode())
        for spelling in (secret.strip(), *encoded):
            self._spellings[spelling[:SHORT]][spelling] = secret
            self._lengths.add(min(len(spelling), SHORT))

    def within(self, text: str) -> set[str]:
        """The secrets that the text holds, in any spelling."""
        return set(self._found(text).values())

    def __call__(self, text: str) -> str:
        for found in sorted(self._found(text), key=len, reverse=True):
            if len(found) < SHORT:
                text = re.sub(rf"(?<![\w.]){re.escape(found)}(?!\.?\w)", MASK, text)
            else:
                text = text.replace(found, MASK)
        return text

    def _found(self, text: str) -> dict[str, str]:
        starts: Iterable[str] = self._spellings
        if len(self._spellings) > 100:
            pieces = (text[at : at + size] for size in self._lengths for at in range(len(text)))
            starts = self._spellings.keys() & pieces
        return {
            spelling: secret
            for start in starts
            if start in text
            for spelling, secret in self._spellings[start].items()
            if spelling in text
        }
