"""Follows secret settings through a template: what is made of a secret is one too."""

import re
from collections.abc import Iterable, Iterator, MappingView
from typing import Any, Final, TypeVar

from project.jobs.masking import SHORT, Masker

T = TypeVar("T")

_WORD: Final = re.compile(r"\w+")
_END_OF_SCALAR: Final = re.compile(r":\s|\s#|[,\]}]")


class Secrecy:
    """For one reading."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._known = Masker(secrets)
        self.printed = Masker()
        """Those that the template put into its output, as it put them."""

    def derive(self, result: T, *operands: Any) -> T:
        """What an operation merely picks from a list or a map stays as it was."""
        if self._known.secrets and any(map(self._holds, given := set(_texts(operands)))):
            for text in set(_texts(result)) - given:
                self._known.add(text)
        return result

    def note_output(self, pieces: Iterable[tuple[str, bool]]) -> None:
        """Each piece comes with whether it is the file's own text."""
        text, is_secret = [], bytearray()
        for piece, is_own in pieces if self._known.secrets else ():
            found = self._known.within(piece) if not is_own and self._holds(piece) else set()
            for secret in found:
                self.printed.add(secret)
                if len(head := _END_OF_SCALAR.split(secret, 1)[0]) >= SHORT:
                    self.printed.add(head)  # All that YAML may keep of it, where it has no quotes.
            text.append(piece)
            is_secret += bytes([piece in found]) * len(piece)
        # A short secret is masked only as a whole word, so the word that it is part of is one.
        for word in re.finditer(r"[\w.]+", "".join(text)) if any(is_secret) else ():
            if len(set(is_secret[word.start() : word.end()])) > 1:
                self.printed.add(word[0])

    def for_faults(self) -> Masker:
        """YAML may take a secret apart, and a fault then quotes one of the parts."""
        parts = (part for secret in self.printed.secrets for part in _WORD.findall(secret))
        return Masker([*self._known.secrets, *self.printed.secrets, *parts])

    def _holds(self, text: str) -> bool:
        return self._known(text) != text


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple | MappingView):
        items: Any = value.items() if isinstance(value, dict) else value
        for item in items:
            yield from _texts(item)
