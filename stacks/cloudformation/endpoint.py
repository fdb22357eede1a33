"""Answers one request to `/cloudformation/`."""

import uuid
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from stacks.cloudformation import change_sets, changing, protocol, reading, signature, templates
from stacks.cloudformation.caller import Caller, Fields
from stacks.cloudformation.errors import Fault
from stacks.cloudformation.models import AccessKey

CALLS = {**templates.call, **reading.call, **changing.call, **change_sets.call}
MOST_FIELDS = 5000
RECEIPTS_KEPT = timedelta(days=1)


def answer(request: HttpRequest) -> HttpResponse:
    request_id = str(uuid.uuid4())
    try:
        key = signature.signer_of(request)
        action, given = _read(request)
        status, body = 200, protocol.answer(action, _once(key, action, given), request_id)
    except Fault as fault:
        status, body = fault.status, protocol.error(fault.code, str(fault), request_id)
    except PermissionDenied as denial:
        status, body = 403, protocol.error("AccessDenied", str(denial), request_id)
    except (Refused, Refusal, RequestDataTooBig) as refusal:
        status, body = 400, protocol.error("ValidationError", str(refusal), request_id)
    headers = {"x-amzn-RequestId": request_id}
    return HttpResponse(body, "text/xml; charset=utf-8", status, headers=headers)


def _read(request: HttpRequest) -> tuple[str, Fields]:
    try:
        text = request.body.decode()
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


def _once(key: AccessKey, action: str, given: Fields) -> Fields:
    """A call that comes again with its token gets the first answer."""
    try:
        caller = Caller(Access.of(key.user, key.provider.network.name), key.provider)
    except Http404:
        raise PermissionDenied(f"{key.user} is no longer a member of the key's network.") from None
    token = given.pop("ClientRequestToken", None) or given.pop("ClientToken", None)
    if not token:
        return _call(caller, action, given)
    key.receipts.filter(created_at__lt=timezone.now() - RECEIPTS_KEPT).delete()
    digest = salted_hmac("receipt", repr((action, given)), algorithm="sha256").hexdigest()
    receipt = key.receipts.filter(token=token).first() or key.receipts.create(
        token=token, digest=digest, answer=_call(caller, action, given)
    )
    if receipt.digest != digest:
        raise Fault("TokenAlreadyExistsException", f"The token {token} was used for another call.")
    return dict(receipt.answer)


def _call(caller: Caller, action: str, given: Fields) -> Fields:
    handler, honoured = CALLS[action]
    if "TemplateURL" in given:
        raise Refused("A TemplateURL is not fetched. Give the template as TemplateBody.")
    if unwanted := [name for name in given if name not in honoured and _asks(given[name])]:
        raise Refused(f"Stackyard cannot honour {', '.join(unwanted)} in {action}.")
    return handler(caller, given)


def _asks(value: Any) -> bool:
    """Tools send empty lists and false for what they do not use."""
    return any(map(_asks, value.values())) if isinstance(value, dict) else bool(value)
