"""The routes of members, invitations and the audit trail. `docs/teams.md` describes them."""

from datetime import date
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema
from typing_extensions import TypedDict

from project.api import access_to
from project.api.paging import Page, Paging
from project.networks import audit, invitations, members
from project.networks.models import Invitation, Member, Role

router = Router(tags=["Teams"])
MEMBERS = "networks/{network}/members"
INVITATIONS = "networks/{network}/invitations"
Answer = dict[str, Any]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]  # PostgreSQL holds no NUL.


class Membership(Schema, extra="forbid"):
    role: Literal["viewer", "operator", "admin"]


class Offer(Membership):
    note: Text = Field("", max_length=100)
    days: int = Field(invitations.DAYS, ge=1, le=invitations.MOST_DAYS)


class Search(Schema):
    actor: Text = ""
    action: Text = ""
    text: Text = ""
    since: date | None = None
    until: date | None = None
    before: int | None = None
    limit: int = Field(100, ge=1, le=1000)


class MemberReport(TypedDict):
    username: str
    role: str


def _member(member: Member) -> MemberReport:
    return {"username": member.user.username, "role": Role(member.role).word}


def _invitation(invitation: Invitation) -> Answer:
    facts = {name: getattr(invitation, name) for name in ("id", "note", "invited_by", "expires_at")}
    return facts | {"role": Role(invitation.role).word}


@router.get(MEMBERS)
def list_members(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[MemberReport]:
    """List the members

    The docstring's first line is the route's summary, and the return type its answer's schema.
    """
    return paging.of(members.listed(access_to(request, network)), _member)


@router.put(f"{MEMBERS}/{{username}}")
def set_member(
    request: HttpRequest, network: str, username: Path[Text], body: Membership
) -> MemberReport:
    return _member(members.set_role(access_to(request, network), username, Role[body.role.upper()]))


@router.delete(f"{MEMBERS}/{{username}}")
def remove_member(request: HttpRequest, network: str, username: Path[Text]) -> Answer:
    access = access_to(request, network)
    members.remove(access, get_object_or_404(members.listed(access), user__username=username))
    return {}


@router.get(INVITATIONS)
def list_invitations(request: HttpRequest, network: str) -> Answer:
    pending = invitations.pending(access_to(request, network))
    return {"invitations": [_invitation(each) for each in pending]}


@router.post(INVITATIONS)
def invite(request: HttpRequest, network: str, body: Offer) -> Answer:
    access, role = access_to(request, network), Role[body.role.upper()]
    invitation, link = invitations.create(access, role, body.note, body.days)
    return _invitation(invitation) | {"link": link}


@router.delete(f"{INVITATIONS}/{{int:invitation}}")
def revoke_invitation(request: HttpRequest, network: str, invitation: int) -> Answer:
    invitations.revoke(access_to(request, network), invitation)
    return {}


@router.get("networks/{network}/audit")
def audit_trail(request: HttpRequest, network: str, search: Query[Search]) -> Answer:
    filters = search.model_dump(exclude={"before", "limit"})
    found = audit.search(access_to(request, network), **filters)
    if search.before is not None:
        found = found.filter(id__lt=search.before)
    rows = list(found.values("id", *audit.COLUMNS)[: search.limit + 1])
    more = len(rows) > search.limit
    return {"records": rows[: search.limit], "next": rows[-2]["id"] if more else None}
