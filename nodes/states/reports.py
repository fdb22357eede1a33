"""Outcomes in words, the same on the page and in the terminal."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from nodes.states.state import Outcome
from project.shell.lines import Styled, status


def verdict(outcome: Outcome) -> str:
    if outcome["result"] is None:
        return "will change"
    if not outcome["result"]:
        return "failed"
    return "changed" if outcome["changes"] else "unchanged"


def tally(outcomes: Iterable[Outcome]) -> str:
    counts = Counter(map(verdict, outcomes))
    return ", ".join(f"{count:,} {word}" for word, count in sorted(counts.items()))


def lines(outcomes: dict[str, Outcome]) -> Iterator[str]:
    for key, outcome in outcomes.items():
        yield Styled(f"{key}: ", status(verdict(outcome)), f". {outcome['comment']}".rstrip())
        for what, change in outcome["changes"].items():
            old, new = (json.dumps(x, ensure_ascii=False) for x in (change["old"], change["new"]))
            yield f"    {what}: {old} → {new}"
    yield tally(outcomes.values()) or "No results."
