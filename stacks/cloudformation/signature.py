"""Checks a request's Signature Version 4."""

import hashlib
import hmac
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.compat import HTTPHeaders
from botocore.credentials import Credentials
from django.http import HttpRequest
from django.utils import timezone

from project.db import DATABASE_AWAY
from stacks.cloudformation.errors import Fault
from stacks.cloudformation.models import AccessKey

MOST_SKEW = timedelta(minutes=5)
_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(?P<key>\w{1,128})/\d{8}/(?P<region>[\w-]{1,64})/\w+/aws4_request"
    r", ?SignedHeaders=(?P<headers>[\w;-]+), ?Signature=(?P<signature>[0-9a-f]{64})",
    re.ASCII,
)


class _Signer(SigV4Auth):
    def headers_to_sign(self, request: AWSRequest) -> HTTPHeaders:
        """All that the client chose. botocore would leave out some, such as User-Agent."""
        return request.headers


def signer_of(request: HttpRequest) -> AccessKey:
    if "Authorization" not in request.headers:
        raise Fault("MissingAuthenticationToken", "Sign the request with an access key.", 403)
    claim = _AUTHORIZATION.fullmatch(request.headers["Authorization"])
    if not claim or not {"host", "x-amz-date"} <= set(claim["headers"].split(";")):
        raise Fault("IncompleteSignature", "Sign Host and X-Amz-Date with Signature Version 4.")
    keys = AccessKey.objects.filter(id=claim["key"], user__is_active=True)
    keys = keys.exclude(maker__expires_at__lte=timezone.now())
    # A cloud's offers are long, and few calls need them.
    key = keys.select_related("user", "provider__network").defer("provider__offers").first()
    if key is None:
        raise Fault("InvalidClientTokenId", "The access key is unknown or revoked.", 403)
    _check_clock(request.headers.get("X-Amz-Date", ""))
    if not hmac.compare_digest(_expected(request, key, claim), claim["signature"]):
        message = "The signature does not match. Check the secret access key."
        raise Fault("SignatureDoesNotMatch", message, 403)
    if key.used_on != (today := timezone.localdate()):
        with suppress(*DATABASE_AWAY):  # A full disk does not stop reads.
            keys.update(used_on=today)
    return key


def _check_clock(stamp: str) -> None:
    try:
        signed_at = datetime.strptime(stamp, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC)
    except ValueError:
        raise Fault("IncompleteSignature", "X-Amz-Date must be like 20250131T120000Z.") from None
    if abs((now := timezone.now()) - signed_at) > MOST_SKEW:
        message = f"Signature expired: {stamp} is too far from {now:%Y%m%dT%H%M%SZ}."
        raise Fault("SignatureDoesNotMatch", message, 403)


def _expected(request: HttpRequest, key: AccessKey, claim: re.Match[str]) -> str:
    headers = {name: request.headers.get(name, "") for name in claim["headers"].split(";")}
    for name in headers:
        if name.lower() == "x-amz-content-sha256":  # The signer would take it for the body's.
            headers[name] = hashlib.sha256(request.body).hexdigest()
    signed = AWSRequest("POST", request.build_absolute_uri(), headers, request.body)
    signed.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = _Signer(Credentials(key.id, key.secret), "cloudformation", claim["region"])
    return signer.signature(signer.string_to_sign(signed, signer.canonical_request(signed)), signed)
