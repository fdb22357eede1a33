"""Says which nodes some references mean."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from ipaddress import ip_address
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from nodes.groups.models import Membership
from nodes.groups.nesting import Nesting
from nodes.machines.models import THIS_MACHINE
from nodes.models import Node
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.models import Network

ALL = "all"
GROUP = "group:"
ON = ":::"
LEASED = "leased"
MOST = 10_000

_GLOB = re.compile(r"[*?\[]")
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WORD = re.compile(r'"([^"]+)"|([^\s,]+)')


class NoMatch(Refused):
    pass


class Match(NamedTuple):
    """As much of a node as tells it from others."""

    id: UUID
    name: str
    provider: str
    address: str
    public_address: str
    status: str
    image: str


def split(text: str) -> list[str]:
    """At spaces and commas, except between double quotes."""
    return [quoted or bare for quoted, bare in _WORD.findall(text)]


def resolve(network: Network, references: Sequence[str], *, assets: bool = True) -> list[Node]:
    """Each node once, in the order named, with `provider` and `asset` loaded. Raises Refused."""
    ids = [each.id for each in match(network, references)]
    held = network.nodes.select_related("asset") if assets else network.nodes.all()
    nodes = held.prefetch_related("provider").in_bulk(ids)
    return [nodes[each] for each in ids if each in nodes]


def resolve_one(network: Network, reference: str) -> Node:
    found = match(network, [reference])
    if len(found) > 1:
        raise Refused(f'"{reference}" matches {len(found):,} nodes. Name one.')
    return network.nodes.select_related("asset", "provider").get(id=found[0].id)


def match(network: Network, references: Sequence[str]) -> list[Match]:
    """As `resolve`, without loading the nodes."""
    if not 0 < len(references) <= MOST:
        raise Refused(f"Name the nodes, with 1 to {MOST:,} references.")
    if not all(each.isprintable() for each in references):
        raise Refused("A reference cannot hold a control character.")
    finder = _Finder(network, references)
    found = (each for reference in dict.fromkeys(references) for each in finder.find(reference))
    return list(dict.fromkeys(found))


def _matches(nodes: QuerySet[Node]) -> list[Match]:
    fields = ["provider__name" if name == "provider" else name for name in Match._fields]
    return [Match(*row) for row in nodes.order_by("name", "id").values_list(*fields)]


def _usual(word: str) -> str:
    """An address or an id has several spellings."""
    for kind in (ip_address, UUID):
        with suppress(ValueError):
            return str(kind(word))
    return word


def _parts(reference: str) -> tuple[str, str]:
    provider, on, word = reference.partition(ON)
    return (provider, word) if provider and on else ("", reference)


class _Finder:
    """One query finds every node that is named outright, however many references there are."""

    def __init__(self, network: Network, references: Sequence[str]) -> None:
        self._nodes = network.nodes.all()
        self._nesting = Nesting(network.id)
        words = {_parts(each)[1] for each in references}
        words |= set(map(_usual, words))
        ids = [word for word in words if _ID.fullmatch(word)]
        named = Q(name__in=words) | Q(id__in=ids)
        addressed = Q(address__in=words) | Q(public_address__in=words)
        self._exact: dict[str, list[Match]] = defaultdict(list)
        for each in _matches(self._nodes.filter(named | addressed)):
            for word in {each.name, str(each.id), each.address, each.public_address} - {""}:
                self._exact[word].append(each)

    def find(self, reference: str) -> list[Match]:
        provider, word = _parts(reference)
        exact = self._exact.get(word) or self._exact.get(_usual(word), [])
        exact = [each for each in exact if provider in ("", each.provider)]
        single = self._single(reference, word, _not_leased(exact))
        if word == ALL or word.removeprefix(GROUP) in self._nesting.groups:
            several = self._members(word.removeprefix(GROUP))
        else:
            several = self._globbed(word) if _GLOB.search(word) and not exact else []
        several = [each for each in _not_leased(several) if provider in ("", each.provider)]
        if single and provider:
            return single
        if single and several not in ([], single):
            raise Refused(
                f'"{word}" is both a node and a group. Write {single[0].provider}{ON}{word} for '
                f"the node, or {'*' if word == ALL else GROUP + word} for the group."
            )
        if not (single or several):
            raise NoMatch(f'"{reference}" matches no node.{self._hint(reference, exact)}')
        return single or several

    def _single(self, reference: str, word: str, found: list[Match]) -> list[Match]:
        found = [each for each in found if each.image != THIS_MACHINE or each.name == word] or found
        if len(found) > 1:
            found = self._without_unborn(found)
        if len(found) < 2:
            return found
        choices = [f"{each.provider}{ON}{each.name}" for each in found]
        if len(set(choices)) < len(choices):
            choices = [f"{each.id} ({each.address or each.name})" for each in found]
        raise Refused(
            f'"{reference}" is ambiguous: it fits {len(found):,} nodes. '
            f"Write one of {', '.join(choices[:5])}{', …' if choices[5:] else '.'}"
        )

    def _without_unborn(self, found: list[Match]) -> list[Match]:
        """A replacement that never came up leaves the name to the node that it was to replace."""
        held = self._nodes.filter(id__in=[each.id for each in found]).exclude(owner="")
        born = set(held.filter(asset__was_ready=True).values_list("owner", "name"))
        rows = held.filter(asset__was_ready=False).values_list("id", "owner", "name")
        unborn = {node for node, owner, name in rows if (owner, name) in born}
        return [each for each in found if each.id not in unborn]

    @cached_property
    def _all(self) -> list[Match]:
        return _matches(self._nodes)

    def _members(self, name: str) -> list[Match]:
        if name == ALL:
            return self._all
        members = Membership.objects.filter(group__in=self._nesting.within(name))
        return _matches(self._nodes.filter(id__in=members.values("node")))

    def _globbed(self, glob: str) -> list[Match]:
        """The database narrows it down by the glob's longest plain piece."""
        piece = max(re.split(r"[*?]", glob.partition("[")[0]), key=len)
        fields = ["name"]
        # Only one that starts like an address, or `*1` would take every address that ends so.
        if re.match(r"\d+\.|[0-9a-f]+:", glob):
            fields += ["address", "public_address"]
        near = Q(*((f"{field}__contains", piece) for field in fields), _connector=Q.OR)
        return [
            each
            for each in (_matches(self._nodes.filter(near)) if piece else self._all)
            if any(fnmatchcase(getattr(each, field), glob) for field in fields)
        ]

    def _hint(self, reference: str, leased: list[Match]) -> str:
        if leased:
            return " A stack has leased that machine, so name the stack's node."
        if reference.removeprefix(GROUP) in self._nesting.groups:
            return " The group is empty."
        if reference == ALL or _GLOB.search(reference):
            return ""
        near = self._nodes.filter(name__istartswith=reference[:1]).values_list("name", flat=True)
        return did_you_mean(reference, [*near[:2000], *self._nesting.groups])


def _not_leased(found: list[Match]) -> list[Match]:
    return [each for each in found if each.status != LEASED]
