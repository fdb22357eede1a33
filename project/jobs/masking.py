"""Keeps secrets out of text that comes from outside, such as a provider's error or a node's log."""

import base64
import json
import re
from collections.abc import Iterable
from urllib.parse import quote

MASK = "******"
# Shorter secrets are masked only as whole words, or "1" would shred every message.
SHORT = 6


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.secrets: set[str] = set()
        self._spellings: set[str] = set()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        if secret.strip() and secret not in self.secrets:
            self.secrets.add(secret)
            data = secret.encode(errors="replace")
            encoded = base64.b64encode(data).decode()
            self._spellings |= {secret.strip(), json.dumps(secret)[1:-1], quote(data, ""), encoded}

    def within(self, text: str) -> list[str]:
        """The secrets that the text holds, in any spelling."""
        return [secret for secret in self.secrets if Masker([secret])(text) != text]

    def __call__(self, text: str) -> str:
        if not text:
            return text
        for found in sorted((s for s in self._spellings if s in text), key=len, reverse=True):
            if len(found) < SHORT:
                text = re.sub(rf"(?<![\w.]){re.escape(found)}(?!\.?\w)", MASK, text)
            else:
                text = text.replace(found, MASK)
        return text
