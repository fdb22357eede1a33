"""The routes of members, invitations and the audit trail. `docs/teams.md` describes them."""

from datetime import date, datetime
from typing import Literal, cast

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from pydantic import Field
from typing_extensions import TypedDict

from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.networks import audit, invitations, members
from project.networks.models import AuditRecord, Invitation, Member, Role

router = Router(tags=["Teams"])
MEMBERS = "networks/{network}/members"
INVITATIONS = "networks/{network}/invitations"


class Membership(Body):
    role: Literal["viewer", "operator", "admin"]


class Offer(Membership):
    note: str = Field("", max_length=100)
    days: int = Field(invitations.DAYS, ge=1, le=invitations.MOST_DAYS)


class Search(Schema):
    actor: str = ""
    action: str = ""
    text: str = ""
    since: date | None = None
    until: date | None = None


class MemberReport(TypedDict):
    username: str
    role: str


class InvitationReport(TypedDict):
    id: int
    role: str
    note: str
    invited_by: str
    expires_at: datetime


class NewInvitation(InvitationReport):
    link: str


class AuditReport(TypedDict):
    id: int
    at: datetime
    actor: str
    action: str
    target: str
    detail: str


def _record(record: AuditRecord) -> AuditReport:
    return cast(AuditReport, {name: getattr(record, name) for name in ("id", *audit.COLUMNS)})


def _member(member: Member) -> MemberReport:
    return {"username": member.user.username, "role": Role(member.role).word}


def _invitation(invitation: Invitation) -> InvitationReport:
    facts = {name: getattr(invitation, name) for name in ("id", "note", "invited_by", "expires_at")}
    return cast(InvitationReport, facts | {"role": Role(invitation.role).word})


@router.get(MEMBERS)
def list_members(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[MemberReport]:
    """List the members."""
    return paging.of(members.listed(access_to(request, network)), _member)


@router.put(f"{MEMBERS}/{{username}}")
def set_member(request: HttpRequest, network: str, username: str, body: Membership) -> MemberReport:
    """Add a member, or change a role."""
    return _member(members.set_role(access_to(request, network), username, Role[body.role.upper()]))


@router.delete(f"{MEMBERS}/{{username}}")
def remove_member(request: HttpRequest, network: str, username: str) -> Done:
    """Remove a member."""
    access = access_to(request, network)
    members.remove(access, get_object_or_404(members.listed(access), user__username=username))
    return {}


@router.get(INVITATIONS)
def list_invitations(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[InvitationReport]:
    """List the open invitations."""
    return paging.of(invitations.pending(access_to(request, network)), _invitation)


@router.post(INVITATIONS)
def invite(request: HttpRequest, network: str, body: Offer) -> NewInvitation:
    """Make an invitation.

    Only this answer has its link.
    """
    access, role = access_to(request, network), Role[body.role.upper()]
    invitation, link = invitations.create(access, role, body.note, body.days)
    return {**_invitation(invitation), "link": link}


@router.delete(f"{INVITATIONS}/{{int:invitation}}")
def revoke_invitation(request: HttpRequest, network: str, invitation: int) -> Done:
    """Revoke an invitation."""
    invitations.revoke(access_to(request, network), invitation)
    return {}


@router.get("networks/{network}/audit")
def audit_trail(
    request: HttpRequest, network: str, search: Query[Search], paging: Query[Paging]
) -> Page[AuditReport]:
    """Search the audit trail.

    Newest first. Both days count whole, in UTC.
    """
    return paging.of(audit.search(access_to(request, network), **search.model_dump()), _record)
