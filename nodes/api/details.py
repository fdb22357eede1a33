"""The routes of what is known of one node, beyond its summary."""

from datetime import datetime
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router
from typing_extensions import TypedDict

from nodes.batches.models import Facts
from nodes.connecting import host_fingerprint, ssh_command
from nodes.groups.api import find_node
from nodes.models import BootLog
from project.api import access_to

router = Router(tags=["Nodes and groups"])
NODE = "networks/{network}/nodes/{reference}"


class BootReport(TypedDict):
    status: str
    read_at: datetime
    text: str


class FactsReport(TypedDict):
    gathered_at: datetime
    facts: dict[str, Any]


class SshReport(TypedDict):
    """Each is empty where the node has none."""

    command: str
    key_name: str
    host_key: str


@router.get(f"{NODE}/boot-log")
def show_boot_log(request: HttpRequest, network: str, reference: str) -> BootReport:
    """Show a node's boot log.

    How the node's user data went, and what it printed.
    """
    node = find_node(access_to(request, network), reference)
    if log := BootLog.objects.filter(node=node).first():
        return {"status": log.status, "read_at": log.read_at, "text": log.text}
    raise Http404(f"{node} has no boot log.")


@router.get(f"{NODE}/facts")
def show_facts(request: HttpRequest, network: str, reference: str) -> FactsReport:
    """Show a node's facts.

    As a batch last gathered them.
    """
    node = find_node(access_to(request, network), reference)
    if facts := Facts.objects.filter(node=node).first():
        return {"gathered_at": facts.gathered_at, "facts": facts.values}
    raise Http404(f"The facts of {node} have not been gathered.")


@router.get(f"{NODE}/ssh")
def show_ssh_command(request: HttpRequest, network: str, reference: str) -> SshReport:
    """Get a node's SSH command.

    With the fingerprint to expect.
    """
    access = access_to(request, network)
    node = find_node(access, reference)
    command = ssh_command(access, node)
    return {"command": command, "key_name": node.key_name, "host_key": host_fingerprint(node)}
