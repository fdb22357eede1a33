"""The routes of the overview and of search."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from project.api import access_to
from project.api.paging import Page, Paging
from project.errors import Refused
from stacks.overview.concerns import KINDS, Row, concerns
from stacks.overview.holdings import Holdings, holdings
from stacks.overview.search import Found, search

router = Router(tags=["Overview"])
OVERVIEW = "networks/{network}/overview"


class Trouble(TypedDict):
    """`url` is the path of its page."""

    name: str
    url: str
    status: str
    reason: str
    at: datetime | None


class ConcernReport(TypedDict):
    kind: str
    title: str
    total: int
    first: list[Trouble]


class ProviderLoad(TypedDict):
    provider: str
    stacks: int
    nodes: int
    volumes: int
    addresses: int


class Overview(TypedDict):
    concerns: list[ConcernReport]
    active_jobs: int
    providers: list[ProviderLoad]


class Match(TypedDict):
    id: str
    name: str
    status: str


class Matches(TypedDict):
    total: int
    first: list[Match]


class SearchResults(TypedDict):
    stacks: Matches
    nodes: Matches
    addresses: Matches


def _trouble(row: Row) -> Trouble:
    return Trouble(name=row.name, url=row.url, status=row.status, reason=row.reason, at=row.at)


def _load(held: Holdings) -> ProviderLoad:
    return {
        "provider": held.provider.name,
        "stacks": held.stacks,
        "nodes": held.nodes,
        "volumes": held.volumes,
        "addresses": held.addresses,
    }


def _named(thing: Any) -> Match:
    return {"id": str(thing.id), "name": thing.name, "status": thing.status}


def _address(asset: Any) -> Match:
    return {"id": str(asset.id), "name": asset.facts["address"], "status": asset.state}


def _matches(found: Found, report: Callable[[Any], Match]) -> Matches:
    return {"total": found.total, "first": list(map(report, found.first))}


@router.get(OVERVIEW)
def show_overview(request: HttpRequest, network: str) -> Overview:
    """Show the overview.

    What needs a person, the gravest kind first, and how much each provider holds.
    """
    found = access_to(request, network).network
    return {
        "concerns": [
            {"kind": c.slug, "title": c.title, "total": c.total, "first": [*map(_trouble, c.rows)]}
            for c in concerns(found)
        ],
        "active_jobs": found.jobs.active().filter(routine=False).count(),
        "providers": list(map(_load, holdings(found))),
    }


@router.get(OVERVIEW + "/{concern}")
def list_concerns(
    request: HttpRequest, network: str, concern: str, paging: Query[Paging]
) -> Page[Trouble]:
    """List what is wrong.

    All of one kind: failed-stacks, unreachable-nodes, broken-nodes, drifted-stacks or failed-jobs.
    """
    found = access_to(request, network).network
    if (kind := KINDS.get(concern)) is None:
        raise Http404(f'There is no kind "{concern}". There are: {", ".join(KINDS)}.')
    return paging.of(kind.find(found), lambda each: _trouble(kind.describe(each)))


@router.get("networks/{network}/search")
def search_network(request: HttpRequest, network: str, q: str = "") -> SearchResults:
    """Search the network.

    The first 25 each of the stacks, nodes and public addresses that have `q` in them.
    """
    access = access_to(request, network)
    if not q.strip():
        raise Refused("Give a part of a name or of an address as q.")
    found = search(access.network, q.strip())
    return {
        "stacks": _matches(found["stacks"], _named),
        "nodes": _matches(found["nodes"], _named),
        "addresses": _matches(found["addresses"], _address),
    }
