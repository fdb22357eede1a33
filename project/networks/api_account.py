"""The routes of the caller's own networks and tokens."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field, StringConstraints
from typing_extensions import TypedDict

from project.api import Done, caller
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.networks import tokens
from project.networks.models import ApiToken, Network, Role

router = Router(tags=["Account"])


class NetworkReport(TypedDict):
    name: str
    description: str
    role: str


class TokenReport(TypedDict):
    """`made_by` is the id of the token that made it, if one did."""

    id: int
    name: str
    created_at: datetime
    expires_at: datetime
    last_used_at: datetime | None
    made_by: int | None


class NewToken(TokenReport):
    token: str


class TokenTerms(Body):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    days: int | None = Field(None, ge=1, le=tokens.MOST_DAYS)


def calling_token(request: HttpRequest) -> ApiToken:
    return ApiToken.matching(request.headers["Authorization"].partition(" ")[2]).get()


def _network(network: Any) -> NetworkReport:
    role = Role(network.role).word
    return {"name": network.name, "description": network.description, "role": role}


def _token(token: ApiToken) -> TokenReport:
    return {
        "id": token.id,
        "name": token.name,
        "created_at": token.created_at,
        "expires_at": token.expires_at,
        "last_used_at": token.last_used_at,
        "made_by": token.maker_id,
    }


@router.get("networks")
def list_networks(request: HttpRequest, paging: Query[Paging]) -> Page[NetworkReport]:
    """List your networks.

    With your role in each.
    """
    return paging.of(Network.objects.open_to(caller(request)), _network)


@router.get("tokens")
def list_tokens(request: HttpRequest, paging: Query[Paging]) -> Page[TokenReport]:
    """List your tokens.

    Newest first.
    """
    return paging.of(tokens.of(caller(request)), _token)


@router.post("tokens")
def create_token(request: HttpRequest, body: TokenTerms) -> NewToken:
    """Make a token.

    The secret is shown only here. The new token cannot outlast the one that calls: it expires no
    later, is revoked with it, and can make no token itself.
    """
    secret = tokens.derive(calling_token(request), body.name, body.days)
    return {**_token(ApiToken.matching(secret).get()), "token": secret}


@router.delete("tokens/{int:token_id}")
def revoke_token(request: HttpRequest, token_id: int) -> Done:
    """Revoke a token.

    The tokens and access keys that it made go with it.
    """
    tokens.revoke(caller(request), token_id)
    return {}
