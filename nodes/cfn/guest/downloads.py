"""Fetches files and archives, as AWS::CloudFormation::Authentication says."""

import base64
import hashlib
import hmac
import json
import re
import shutil
import tempfile
import time
from typing import IO, Any
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import ProxyHandler, Request, build_opener, urlopen

from .common import Fault, as_list

PAUSES = (1, 2, 4, None)
EC2_METADATA = "http://169.254.169.254/latest"
S3_HOST = re.compile(r"(?:(.+)\.)?s3(?:[.-](?:dualstack\.)?([a-z0-9-]+))?\.amazonaws\.com(?:\.cn)?")


def download(url: str, logins: Any, named: "str | None" = None) -> "IO[bytes]":
    """A temporary file, which goes when it is closed."""
    url, region = quote(url.strip(), safe="%/:=&?~#+!$,;'@()*[]"), None
    if named and named not in logins:
        raise Fault(f'There is no authentication "{named}".')
    login = logins[named] if named else next((x for x in logins.values() if _covers(x, url)), None)
    for pause in PAUSES:
        try:
            return _fetch(url, _headers(login, url, region) if login else {})
        except OSError as error:
            fault, asked = error, region
        if isinstance(fault, HTTPError):
            region = fault.headers.get("x-amz-bucket-region", region)
            if fault.code < 500 and region == asked:
                break
        time.sleep(pause or 0)
    parts = urlsplit(url)  # The rest may be a credential.
    raise Fault(f"{parts.hostname or ''}{parts.path} could not be fetched: {fault}")


def _fetch(url: str, headers: "dict[str, str]") -> "IO[bytes]":
    request = Request(url)
    for name, value in headers.items():
        request.add_unredirected_header(name, value)
    with urlopen(request, timeout=60) as answer:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(answer, file)
        if file.tell() < int(answer.headers.get("Content-Length", 0)):
            raise OSError("It was cut short.")
    file.seek(0)
    return file


def _covers(login: Any, url: str) -> bool:
    parts = urlsplit(url)
    s3 = S3_HOST.fullmatch(parts.hostname or "")
    if s3 and (s3[1] or parts.path[1:].split("/")[0]) in as_list(login.get("buckets")):
        return True
    places = (urlsplit(uri if "://" in uri else f"//{uri}") for uri in as_list(login.get("uris")))
    return any(
        each.netloc == parts.netloc
        and each.scheme in ("", parts.scheme)
        and parts.path.startswith(each.path)
        for each in places
    )


def _headers(login: Any, url: str, region: "str | None") -> "dict[str, str]":
    if login.get("type", "").lower() == "basic":
        pair = f"{login['username']}:{login['password']}"
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    if "roleName" in login:
        role = _role(login["roleName"])
        keys = role["AccessKeyId"], role["SecretAccessKey"], role["Token"]
    else:
        keys = login["accessKeyId"], login["secretKey"], None
    s3 = S3_HOST.fullmatch(urlsplit(url).hostname or "")
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return signed(url, keys, region or (s3 and s3[2]) or "us-east-1", now)


def _role(name: str) -> Any:
    ask = build_opener(ProxyHandler({})).open
    life = {"X-aws-ec2-metadata-token-ttl-seconds": "60"}
    token = ask(Request(f"{EC2_METADATA}/api/token", None, life, method="PUT"), timeout=5).read()
    url = f"{EC2_METADATA}/meta-data/iam/security-credentials/{quote(name)}"
    return json.load(ask(Request(url, None, {"X-aws-ec2-metadata-token": token}), timeout=5))


def signed(url: str, keys: Any, region: str, now: str) -> "dict[str, str]":
    """The headers of a GET from S3, by Signature Version 4."""
    (key_id, secret, token), parts, nothing = keys, urlsplit(url), hashlib.sha256().hexdigest()
    headers = {"host": parts.netloc, "x-amz-content-sha256": nothing, "x-amz-date": now}
    headers.update({"x-amz-security-token": token} if token else {})
    names, scope = ";".join(headers), f"{now[:8]}/{region}/s3/aws4_request"
    query = "&".join(sorted(filter(None, parts.query.split("&"))))
    lines = [f"{name}:{value}" for name, value in headers.items()]
    request = "\n".join(
        ["GET", quote(unquote(parts.path), "/~"), query, *lines, "", names, nothing]
    )
    text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    key = f"AWS4{secret}".encode()
    for step in [*scope.split("/"), text]:
        key = hmac.new(key, step.encode(), "sha256").digest()
    proof = f"Credential={key_id}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return {**headers, "Authorization": f"AWS4-HMAC-SHA256 {proof}"}
