"""The routes of existing machines. `docs/servers.md` describes them."""

from typing import Any, cast

from django.http import HttpRequest
from ninja import Router
from typing_extensions import TypedDict

from nodes.machines import actions
from nodes.machines.entries import SignIn
from nodes.machines.importing import Import
from nodes.machines.reports import LoginReport, login_report
from nodes.models import Node
from project.api import access_to
from project.api.reading import Body
from project.jobs.reports import (
    JobReport,
    Started,
    job_report,
    started,
)
from project.networks.access import Access
from project.networks.models import Role

MACHINE = "networks/{network}/machines/{machine}"

router = Router(tags=["Existing machines"])


class NewLogin(SignIn):
    address: str = ""


class NewKey(Body):
    fingerprint: str


class Terms(Body):
    leasable: bool


def _node(request: HttpRequest, network: str, machine: str, role: Role) -> tuple[Access, Node]:
    (access := access_to(request, network)).require(role)
    return access, actions.named(access, machine)


def _report(node: Node) -> LoginReport:
    return login_report(actions.login_of(node))


class AddedMachines(TypedDict):
    provider: str
    machines: list[dict[str, Any]]
    notes: list[str]
    job: JobReport | None


@router.post("networks/{network}/machines")
def add(request: HttpRequest, network: str, body: Import, dry_run: bool = False) -> AddedMachines:
    """Add existing machines.

    The job tests the sign-in to each.
    """
    access = access_to(request, network)
    found, nodes = (actions.preview(access, body), []) if dry_run else actions.add(access, body)
    job = job_report(actions.try_logins(access, nodes)) if nodes else None
    return cast(AddedMachines, found.report() | {"job": job})


@router.get(MACHINE)
def show(request: HttpRequest, network: str, machine: str) -> LoginReport:
    """Show a machine's login."""
    return _report(_node(request, network, machine, Role.VIEWER)[1])


@router.patch(MACHINE)
def set_terms(request: HttpRequest, network: str, machine: str, body: Terms) -> LoginReport:
    """Say whether stacks may lease a machine."""
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.set_leasable(access, node, body.leasable)
    return _report(node)


@router.put(f"{MACHINE}/login")
def set_login(request: HttpRequest, network: str, machine: str, body: NewLogin) -> LoginReport:
    """Change a machine's login.

    What is left out stays as it is.
    """
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.amend_login(access, node, body.model_dump(exclude_unset=True))
    return _report(node)


@router.post(f"{MACHINE}/test")
def test(request: HttpRequest, network: str, machine: str) -> Started:
    """Test the sign-in to a machine."""
    access, node = _node(request, network, machine, Role.OPERATOR)
    return started(actions.try_logins(access, [node]))


@router.post(f"{MACHINE}/accept-key")
def accept_key(request: HttpRequest, network: str, machine: str, body: NewKey) -> LoginReport:
    """Accept the new host key that a test met."""
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.accept_key(access, node, body.fingerprint)
    return _report(node)


@router.post(f"{MACHINE}/release")
def release(request: HttpRequest, network: str, machine: str) -> LoginReport:
    """Release a machine that a stack returned."""
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.release(access, node)
    return _report(node)
