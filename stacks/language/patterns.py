"""Users' regular expressions, with bounds on their size and their time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

import regex

from stacks.language.limits import PATTERN_SECONDS, PastLimit

_LARGEST: Final = 100_000
_QUICK: Final = 0.005
_LONGEST: Final = 10_000
_PIECE: Final = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{([\d\s]+)[,\d\s]*\}|.", regex.S)
_JAVA_ESCAPE: Final = regex.compile(
    r"\\(?:Q(?P<quoted>.*?)(?:\\E|\Z)|x\{(?P<code>[\dA-Fa-f]{1,6})\}|k(?P<group><\w+>)|.)", regex.S
)


def compile_java_pattern(pattern: str) -> regex.Pattern[str]:
    """Java has three escapes that the library lacks, and && within a set."""

    def respelled(escape: regex.Match[str]) -> str:
        if escape["quoted"] is not None:
            return regex.escape(escape["quoted"])
        if escape["code"]:
            return f"\\U{escape['code']:0>8}"
        return f"\\g{escape['group']}" if escape["group"] else escape[0]

    if len(pattern) <= _LONGEST:  # A longer one is refused as it is.
        pattern = _JAVA_ESCAPE.sub(respelled, pattern)
    return compile_pattern(pattern, regex.V1 if "&&[" in pattern else 0)


def compile_pattern(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Raises ValueError for a pattern that is not valid."""
    if len(pattern) > _LONGEST or _unrolled_size(pattern) > _LARGEST:
        raise PastLimit(
            f"The pattern is past the limit of {_LONGEST:,} characters, "
            f"or {_LARGEST:,} with its repeats written out."
        )
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError, OverflowError, KeyError) as fault:
        raise ValueError(f"The pattern is not valid: {fault}.") from None


def _unrolled_size(pattern: str) -> int:
    """The library writes out each repeat's minimum as it compiles, which has no timeout."""
    sizes, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            sizes.append(0)
        elif piece[0] == ")" and len(sizes) > 1:
            last = sizes.pop() or last
            sizes[-1] += last
        elif digits := "".join((piece[1] or "").split()):
            last *= max(int(digits[:9]), 1)
            sizes[-1] += last
        elif not piece[0].isspace():
            last = 1
            sizes[-1] += 1
    return sum(sizes)


class PatternClock:
    """The time that a set of patterns may take together. Quick matches are not counted, so
    ordinary patterns never use it up."""

    def __init__(self) -> None:
        self._left = PATTERN_SECONDS

    @contextmanager
    def running(self) -> Iterator[float]:
        """Gives the timeout to match with, and explains it when it runs out."""
        started = time.thread_time()
        try:
            if self._left <= 0:
                raise TimeoutError
            yield self._left
        except TimeoutError:
            message = f"Matching patterns took longer than the limit of {PATTERN_SECONDS} s."
            raise PastLimit(message) from None
        finally:
            if (taken := time.thread_time() - started) > _QUICK:
                self._left -= taken
