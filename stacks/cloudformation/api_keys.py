"""The routes of the access keys that sign CloudFormation's calls."""

from datetime import date, datetime

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes.actions import provider_named
from project.api import Done, access_to, caller
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.networks.api_account import calling_token
from project.networks.models import Role
from stacks.cloudformation import keys
from stacks.cloudformation.models import AccessKey

router = Router(tags=["Account"])
KEYS = "networks/{network}/access-keys"


class AccessKeyReport(TypedDict):
    id: str
    user: str
    provider: str
    created_at: datetime
    used_on: date | None
    expires_at: datetime | None


class NewAccessKey(AccessKeyReport):
    secret: str


class AccessKeyTerms(Body):
    provider: str


def _report(key: AccessKey) -> AccessKeyReport:
    return {
        "id": key.id,
        "user": key.user.username,
        "provider": key.provider.name,
        "created_at": key.created_at,
        "used_on": key.used_on,
        "expires_at": key.maker.expires_at if key.maker else None,
    }


@router.get(KEYS)
def list_access_keys(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[AccessKeyReport]:
    """List the access keys.

    Your own, newest first. An admin gets everybody's.
    """
    return paging.of(keys.visible_to(access_to(request, network)).select_related("maker"), _report)


@router.post(KEYS)
def create_access_key(request: HttpRequest, network: str, body: AccessKeyTerms) -> NewAccessKey:
    """Make an access key.

    The secret is shown only here. The key expires, and is revoked, with the token that calls.
    """
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    provider = provider_named(access.network, body.provider)
    key = keys.create(access, caller(request), provider, calling_token(request))
    return {**_report(key), "secret": key.secret}


@router.delete(KEYS + "/{access_key}")
def revoke_access_key(request: HttpRequest, network: str, access_key: str) -> Done:
    """Revoke an access key.

    Somebody else's needs the role admin.
    """
    access = access_to(request, network)
    keys.revoke(access, get_object_or_404(keys.in_network(access), pk=access_key))
    return {}
