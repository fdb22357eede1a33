"""Nodes, groups, settings and definitions. `docs/nodes.md` and `docs/settings.md` describe them."""

from operator import itemgetter
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Query, Router, Schema
from pydantic import Base64Bytes, Field
from typing_extensions import TypedDict

from nodes.groups import actions, attachments, exporting, importing, inventory, reports, search
from nodes.groups.layers import Owner
from nodes.groups.models import Group
from nodes.groups.references import NoMatch, match, resolve_one
from nodes.models import Node
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.errors import Refused
from project.networks.access import Access

NETWORK = "networks/{network}"

router = Router(tags=["Nodes and groups"])


class Search(Schema, search.Filters):
    reference: list[str] = []


class Inventory(Schema):
    reference: list[str] = []
    reveal: bool = False


class Whose(Schema):
    """The network's own, with none of these."""

    provider: str | None = None
    group: str | None = None
    node: str | None = None


class Members(Body):
    nodes: list[str] = []
    holds: list[str] = []


class Groups(Body):
    groups: list[str]


class Settings(Body):
    settings: dict[str, Any]
    version: int | None = Field(None, description="The one you saw, to refuse a stale edit.")


class Content(Body):
    data: Base64Bytes | None = Field(None, description="Without it, the key pair of that name.")


class Import(Body):
    definition: str
    preview: bool = False


def _group(access: Access, name: str) -> Group:
    try:
        return actions.group_named(access.network, name)
    except Refused as refusal:
        raise Http404(str(refusal)) from None


def find_node(access: Access, reference: str) -> Node:
    try:
        return resolve_one(access.network, reference)
    except NoMatch as refusal:
        raise Http404(str(refusal)) from None


def _owner(access: Access, whose: Whose) -> Owner:
    return actions.owner_named(access.network, **whose.model_dump())


class Changes(TypedDict):
    changes: list[str]


class ChangedLayer(reports.LayerReport, Changes):
    """The layer as it is now, and what changed."""


class Exported(TypedDict):
    definition: str


@router.get(f"{NETWORK}/nodes")
def list_nodes(
    request: HttpRequest, network: str, query: Query[Search], paging: Query[Paging]
) -> Page[reports.NodeSummary]:
    """List or search the nodes.

    `q` is part of a name or of an address.
    """
    within = access_to(request, network).network
    found = search.Filters(**query.model_dump(exclude={"reference"})).nodes(within)
    if query.reference:
        found = found.filter(id__in=[each.id for each in match(within, query.reference)])
    page = paging.rows(found.only("name", "network"))
    page["items"] = reports.summaries(within, [each.id for each in page["items"]])
    return page


@router.get(f"{NETWORK}/inventory")
def show_inventory(request: HttpRequest, network: str, query: Query[Inventory]) -> dict[str, Any]:
    """Get the nodes as an Ansible inventory."""
    return inventory.as_json(access_to(request, network), query.reference, reveal=query.reveal)


@router.get(f"{NETWORK}/nodes/{{reference}}")
def show_node(request: HttpRequest, network: str, reference: str) -> reports.NodeDetail:
    """Show a node."""
    return reports.node(find_node(access_to(request, network), reference))


@router.put(f"{NETWORK}/nodes/{{reference}}/groups")
def set_node_groups(
    request: HttpRequest, network: str, reference: str, body: Groups
) -> reports.NodeDetail:
    """Set a node's groups."""
    access = access_to(request, network)
    actions.set_groups(access, found := find_node(access, reference), body.groups)
    return reports.node(found)


@router.get(f"{NETWORK}/groups")
def list_groups(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[reports.GroupReport]:
    """List the groups."""
    return paging.among(reports.groups(access_to(request, network).network), itemgetter("name"))


@router.post(f"{NETWORK}/groups/{{group}}")
def add_to_group(
    request: HttpRequest, network: str, group: str, body: Members
) -> reports.GroupReport:
    """Make a group, or add to it."""
    access = access_to(request, network)
    return reports.group(actions.add(access, group, body.nodes, body.holds))


@router.post(f"{NETWORK}/groups/{{group}}/take-out")
def take_out_of_group(
    request: HttpRequest, network: str, group: str, body: Members
) -> reports.GroupReport:
    """Take nodes or groups out of a group."""
    access = access_to(request, network)
    actions.take_out(access, found := _group(access, group), body.nodes, body.holds)
    return reports.group(found)


@router.delete(f"{NETWORK}/groups/{{group}}")
def delete_group(request: HttpRequest, network: str, group: str) -> Done:
    """Delete a group."""
    access = access_to(request, network)
    actions.delete(access, _group(access, group))
    return {}


@router.get(f"{NETWORK}/settings")
def show_settings(request: HttpRequest, network: str, whose: Query[Whose]) -> reports.LayerReport:
    """Show a layer of settings.

    The network's own, unless the query names a provider, a group or a node.
    """
    return reports.layer(_owner(access_to(request, network), whose))


@router.put(f"{NETWORK}/settings")
def set_settings(
    request: HttpRequest, network: str, whose: Query[Whose], body: Settings
) -> ChangedLayer:
    """Replace a layer of settings."""
    access = access_to(request, network)
    owner = _owner(access, whose)
    changes = actions.set_settings(access, owner, body.settings, body.version)
    return {**reports.layer(owner), "changes": changes}


@router.get(f"{NETWORK}/attachments")
def list_attachments(
    request: HttpRequest, network: str, paging: Query[Paging], node: str = ""
) -> Page[reports.AttachmentReport]:
    """List the attachments of the network or a node."""
    access = access_to(request, network)
    found = attachments.listed(access.network, find_node(access, node) if node else None)
    return paging.of(found, reports.attachment)


@router.put(f"{NETWORK}/attachments/{{name}}")
def attach(request: HttpRequest, network: str, name: str, body: Content, node: str = "") -> Done:
    """Attach a file or a key pair."""
    access = access_to(request, network)
    found = find_node(access, node) if node else None
    if body.data is None:
        attachments.attach_key(access, found, name)
    else:
        attachments.attach_file(access, found, name, body.data)
    return {}


@router.delete(f"{NETWORK}/attachments/{{name}}")
def detach(request: HttpRequest, network: str, name: str, node: str = "") -> Done:
    """Remove an attachment."""
    access = access_to(request, network)
    attachments.detach(access, find_node(access, node) if node else None, name)
    return {}


@router.get(f"{NETWORK}/definition")
def export_network(request: HttpRequest, network: str) -> Exported:
    """Export the network's definition."""
    return {"definition": exporting.export(access_to(request, network))}


@router.put(f"{NETWORK}/definition")
def import_network(request: HttpRequest, network: str, body: Import) -> Changes:
    """Import a definition, or preview that."""
    access = access_to(request, network)
    definition = importing.read("definition", body.definition.encode())
    return {"changes": (importing.preview if body.preview else importing.apply)(access, definition)}
