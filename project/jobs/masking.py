"""Keeps secrets out of text that comes from outside, such as a provider's error or a node's log."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from project.jobs.escapes import bare, bare_places

MASK = "******"
# Shorter secrets are masked only as whole words, or "1" would shred every message.
SHORT = 6

_PLAIN = re.compile(r"[\w.+/=:@%-]*", re.ASCII)
_ECHO_ESCAPE = re.compile(rb"\\(0?[0-7]{1,3}|[\\abefnrtv]|c.*)", re.DOTALL)
_ECHO_LETTERS = dict(zip(b"\\abefnrtv", b"\\\a\b\x1b\f\n\r\t\v", strict=True))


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
        for spelling in _spellings_of(secret):
            self._spellings[spelling[:SHORT]][spelling] = secret
            self._lengths.add(min(len(spelling), SHORT))

    def within(self, text: str) -> set[str]:
        """The secrets that the text holds, in any spelling."""
        return {secret for each in {text, bare(text)} for secret in self._found(each).values()}

    def __call__(self, text: str) -> str:
        if not self.secrets:
            return text
        if (shown := bare(text)) != text and (spans := list(self._spans(shown))):
            # Pages leave out the escapes, which would join the parts of a secret again.
            places = bare_places(text)
            spans = [(places[start], places[end - 1] + 1) for start, end in spans]
            return _masked(text, [*spans, *self._spans(text)])
        for found in sorted(self._found(text), key=len, reverse=True):
            if len(found) < SHORT:
                text = re.sub(_as_word(found), MASK, text)
            else:
                text = text.replace(found, MASK)
        return text

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for found in self._found(text):
            pattern = _as_word(found) if len(found) < SHORT else re.escape(found)
            yield from (match.span() for match in re.finditer(pattern, text))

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


def _as_word(spelling: str) -> str:
    return rf"(?<![\w.]){re.escape(spelling)}(?!\.?\w)"


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spans that overlap get one mask."""
    between, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            between.append(text[at:start])
        at = max(at, end)
    return MASK.join([*between, text[at:]])


def _spellings_of(secret: str) -> set[str]:
    data = secret.encode(errors="replace")
    found = {secret.strip(), quote(data, ""), base64.b64encode(data).decode()}
    if _PLAIN.fullmatch(secret):  # As most are, and no quoting changes those.
        return found
    in_json = {json.dumps(secret, ensure_ascii=each)[1:-1] for each in (True, False)}
    echoed = {_echoed(each).strip() for each in (secret, *in_json) if "\\" in each}
    found |= {*in_json, *(json.dumps(each)[1:-1] for each in in_json), *_quoted(secret, data)}
    # These may be next to nothing, which would then be masked all over.
    remains = {*echoed, *(bare(each).strip() for each in (secret, *echoed))}
    return found | {each for each in remains if len(each) >= min(len(secret) / 2, SHORT)}


def _quoted(secret: str, data: bytes) -> set[str]:
    """As Python, shells and YAML write it, without the quotes around."""
    in_python = {repr(secret)[1:-1], repr(f'"{secret}')[2:-1], repr(data)[2:-1]}
    in_single_quotes = {secret.replace("'", each) for each in ("'\"'\"'", "'\\''", "''")}
    by_bash = {
        re.sub(r'["$\\`]', r"\\\g<0>", secret),
        re.sub(r"""[ !"$&'()*,;<>?\[\\\]^`{|}]""", r"\\\g<0>", secret),
        re.sub(r"\\\\|\\x(..)", _in_octal, repr(b'"' + data)[3:-1]),
    }
    return {*in_python, *in_single_quotes, *by_bash, " ".join(secret.split())}


def _in_octal(escape: re.Match[str]) -> str:
    return f"\\{int(escape[1], 16):03o}" if escape[1] else escape[0]


def _echoed(text: str) -> str:
    """The `echo` of dash, which is Debian's `sh`, acts on backslashes."""

    def meaning(escape: re.Match[bytes]) -> bytes:
        if escape[1].isdigit():
            return bytes([int(escape[1], 8) % 256])
        return b"" if escape[1].startswith(b"c") else bytes([_ECHO_LETTERS[escape[1][0]]])

    return _ECHO_ESCAPE.sub(meaning, text.encode(errors="replace")).decode(errors="replace")
