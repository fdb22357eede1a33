"""Turns requisites and `order` into the keys of the states that each one waits for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Final, TypeAlias

from nodes.states.reading.declarations import REQUISITES, Declaration, Reference
from nodes.states.state import State
from project.documents.diagnostics import Findings, LimitReached
from project.documents.document import Place

COMPARISONS: Final = 500_000

Links: TypeAlias = dict[str, dict[str, dict[str, Place]]]
"""By a state's key and the requisite, the keys that it waits for and where that is written."""


def link(
    declared: Sequence[Declaration], faulty: Collection[str], findings: Findings
) -> list[State]:
    """`faulty` are the ids that could not be read. Naming one is no further fault."""
    links: Links = {each.state.key: {kind: {} for kind in REQUISITES} for each in declared}
    index = Index(declared, faulty, findings)
    for each in declared:
        for reference in each.references:
            for other in index.find(reference, each.state.key):
                pair = (each.state.key, other)
                waiting, awaited = reversed(pair) if reference.is_reverse else pair
                links[waiting][reference.requisite][awaited] = reference.place
    awaited_by = {
        key: {other: place for found in kinds.values() for other, place in found.items()}
        for key, kinds in links.items()
    }
    after = _after(declared, awaited_by, _sorted(awaited_by, findings))
    return [
        each.state.model_copy(
            update={kind: tuple(keys) for kind, keys in links[each.state.key].items()}
            | {"after": after[each.state.key]}
        )
        for each in declared
    ]


class Index:
    def __init__(
        self, declared: Sequence[Declaration], faulty: Collection[str], findings: Findings
    ) -> None:
        self._findings, self._left = findings, COMPARISONS
        self._keys: dict[str, list[str]] = defaultdict(list, {each: [] for each in faulty})
        for each in declared:
            for word in {each.id, each.state.name}:
                self._keys[word].append(each.state.key)

    def find(self, reference: Reference, asker: str) -> list[str]:
        target, place = reference.target, reference.place
        is_glob = target not in self._keys and bool(set(target) & set("*?["))
        words = [word for word in self._keys if fnmatchcase(word, target)] if is_glob else [target]
        keys = [key for word in words for key in self._keys.get(word, ())]
        self._left -= len(keys) + is_glob * len(self._keys)
        if self._left < 0:
            raise LimitReached(place.error("The file has more requisites than the limit."))
        if not any(word in self._keys for word in words):
            hint = self._findings.suggest(target, self._keys)
            self._findings.add(place.error(f'No state has the id or name "{target}".{hint}'))
        # A volume's states share its name, so one of them means the others by it.
        others = [key for key in keys if key != asker]
        return others if others or is_glob else keys


def _sorted(awaited_by: dict[str, dict[str, Place]], findings: Findings) -> list[str]:
    """What is awaited comes first. Each circle is reported, and taken out to find the next."""
    left = dict(awaited_by)
    while True:
        try:
            return list(TopologicalSorter(left).static_order())
        except CycleError as fault:
            circle = fault.args[1][::-1]
            message = f"These states wait for each other in a circle: {' → '.join(circle)}."
            findings.add(awaited_by[circle[0]][circle[1]].error(message))
            left |= {key: {} for key in circle}


def _after(
    declared: Sequence[Declaration], awaited_by: dict[str, dict[str, Place]], order: list[str]
) -> dict[str, tuple[str, ...]]:
    """As in Salt, a requisite outranks `order`: what an early state needs is early too."""
    ranks = {each.state.key: each.rank for each in declared}
    for key in reversed(order):
        for other in awaited_by[key]:
            ranks[other] = min(ranks[other], ranks[key])
    tiers = defaultdict(list)
    for key, rank in ranks.items():
        tiers[rank].append(key)
    before = {later: tuple(tiers[earlier]) for earlier, later in pairwise(sorted(tiers))}
    return {key: before.get(rank, ()) for key, rank in ranks.items()}
