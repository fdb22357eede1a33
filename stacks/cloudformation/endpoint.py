"""Answers one request to `/cloudformation/`."""

import uuid
from typing import Any
from urllib.parse import parse_qsl

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse

from project.db import DATABASE_AWAY
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from project.site import storage
from stacks.cloudformation import (
    change_sets,
    changing,
    protocol,
    reading,
    receipts,
    signature,
    templates,
)
from stacks.cloudformation.caller import Caller, Fields
from stacks.cloudformation.errors import Fault
from stacks.cloudformation.models import AccessKey

CALLS = {**templates.call, **reading.call, **changing.call, **change_sets.call}
MOST_FIELDS = 5000
MOST_MEBIBYTES = 4
_INSTEAD = {
    "TemplateURL": "A TemplateURL is not fetched: give the template as TemplateBody.",
    "RoleARN": "It acts with the provider's own credentials, so leave out --role-arn.",
}


def answer(request: HttpRequest) -> HttpResponse:
    request_id = str(uuid.uuid4())
    try:
        key = signature.signer_of(request)
        caller, (action, given) = _caller(key), _read(request)
        result = receipts.once(key, action, given, lambda: _call(caller, action, given))
        status, body = 200, protocol.answer(action, result, request_id)
    except Fault as fault:
        status, body = fault.status, protocol.error(fault.code, str(fault), request_id)
    except PermissionDenied as denial:
        status, body = 403, protocol.error("AccessDenied", str(denial), request_id)
    except (Refused, Refusal, RequestDataTooBig) as refusal:
        status, body = 400, protocol.error("ValidationError", str(refusal), request_id)
    except DATABASE_AWAY as error:
        message = storage.for_visitors(error)
        status, body = 503, protocol.error("ServiceUnavailable", message, request_id)
    headers = {"x-amzn-RequestId": request_id}
    return HttpResponse(body, "text/xml; charset=utf-8", status, headers=headers)


def _read(request: HttpRequest) -> tuple[str, Fields]:
    if len(request.body) > MOST_MEBIBYTES * 2**20:  # Decoding a form is slow.
        raise Refused(f"A call has at most {MOST_MEBIBYTES} MiB, once it is encoded as a form.")
    try:
        text = f"{request.META.get('QUERY_STRING', '')}&{request.body.decode()}"
        fields = dict(parse_qsl(text, True, errors="strict", max_num_fields=MOST_FIELDS))
    except ValueError:
        raise Refused(
            f"The body must be a form in UTF-8, of {MOST_FIELDS} fields at most."
        ) from None
    action, version = fields.pop("Action", ""), fields.pop("Version", protocol.VERSION)
    if action not in CALLS or version != protocol.VERSION:
        message = f'"{action}" of version {version} is not supported. These are: '
        raise Fault("InvalidAction", f"{message}{', '.join(sorted(CALLS))}.")
    return action, protocol.parse(action, fields.items())


def _caller(key: AccessKey) -> Caller:
    try:
        return Caller(Access.of(key.user, key.provider.network.name), key.provider)
    except Http404:
        raise PermissionDenied(f"{key.user} is no longer a member of the key's network.") from None


def _call(caller: Caller, action: str, given: Fields) -> Fields:
    handler, honoured = CALLS[action]
    asked = [name for name in given if name not in receipts.TOKENS and _asks(given[name])]
    if unwanted := [name for name in asked if name not in honoured]:
        advice = "".join(f" {_INSTEAD[name]}" for name in unwanted if name in _INSTEAD)
        raise Refused(f"Stackyard cannot honour {', '.join(unwanted)} in {action}.{advice}")
    return handler(caller, given)


def _asks(value: Any) -> bool:
    """Tools send empty lists, false and 0 for what they do not use."""
    return any(map(_asks, value.values())) if isinstance(value, dict) else bool(value)
