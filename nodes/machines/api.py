"""The routes of existing machines. `docs/servers.md` describes them."""

from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import ConfigDict

from nodes.machines import actions
from nodes.machines.entries import SignIn
from nodes.machines.importing import Import
from nodes.machines.reports import login_report
from nodes.models import Node
from project.api import access_to
from project.jobs.reports import job_report
from project.networks.access import Access
from project.networks.models import Role

MACHINE = "networks/{network}/machines/{machine}"

router = Router()


class NewLogin(SignIn):
    address: str = ""


class NewKey(Schema):
    fingerprint: str


class Terms(Schema):
    model_config = ConfigDict(extra="forbid")

    leasable: bool


def _node(request: HttpRequest, network: str, machine: str, role: Role) -> tuple[Access, Node]:
    (access := access_to(request, network)).require(role)
    return access, actions.named(access, machine)


def _report(node: Node) -> dict[str, Any]:
    return login_report(actions.login_of(node))


@router.post("networks/{network}/machines")
def add(request: HttpRequest, network: str, body: Import, dry_run: bool = False) -> dict[str, Any]:
    access = access_to(request, network)
    found, nodes = (actions.preview(access, body), []) if dry_run else actions.add(access, body)
    job = job_report(actions.try_logins(access, nodes)) if nodes else None
    return found.report() | {"job": job}


@router.get(MACHINE)
def show(request: HttpRequest, network: str, machine: str) -> dict[str, Any]:
    return _report(_node(request, network, machine, Role.VIEWER)[1])


@router.patch(MACHINE)
def set_terms(request: HttpRequest, network: str, machine: str, body: Terms) -> dict[str, Any]:
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.set_leasable(access, node, body.leasable)
    return _report(node)


@router.put(f"{MACHINE}/login")
def set_login(request: HttpRequest, network: str, machine: str, body: NewLogin) -> dict[str, Any]:
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.amend_login(access, node, body.model_dump(exclude_unset=True))
    return _report(node)


@router.post(f"{MACHINE}/test")
def test(request: HttpRequest, network: str, machine: str) -> dict[str, Any]:
    access, node = _node(request, network, machine, Role.OPERATOR)
    return {"job": job_report(actions.try_logins(access, [node]))}


@router.post(f"{MACHINE}/accept-key")
def accept_key(request: HttpRequest, network: str, machine: str, body: NewKey) -> dict[str, Any]:
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.accept_key(access, node, body.fingerprint)
    return _report(node)


@router.post(f"{MACHINE}/release")
def release(request: HttpRequest, network: str, machine: str) -> dict[str, Any]:
    access, node = _node(request, network, machine, Role.ADMIN)
    actions.release(access, node)
    return _report(node)
