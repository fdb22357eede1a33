"""cfn-signal."""

import base64
import json
import os
import time
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from . import common
from .common import Fault, own_stack

TRIES, PAUSE = 60, 2
"""A signal must not be lost because Stackyard was restarting just then."""


def send(options: Any) -> None:
    if bool(options.handle) == bool(options.resource):
        raise Fault("Give either a wait condition handle's URL or --resource.")
    success = not options.exit_code and options.success.lower() == "true"
    body = {
        "Status": "SUCCESS" if success else "FAILURE",
        "Reason": options.reason if success else _why(options),
        "Data": options.data,
        "UniqueId": options.id or (common.HOME / "id").read_text().strip(),
    }
    if options.resource:
        url = own_stack(options.stack, options.resource)["signals"]
        body["Resource"] = options.resource
    else:
        url = _url(options.handle.strip())
    _put(url, json.dumps(body).encode())
    print(f"Signalled {body['Status']}.")


def _why(options: Any) -> str:
    status = f" with status {options.exit_code}" if options.exit_code else ""
    reason = options.reason or f"Configuration failed{status}."
    failure = common.STATE / "failure"
    return f"{reason}\n{failure.read_text('utf-8')}" if os.access(failure, os.R_OK) else reason


def _url(given: str) -> str:
    if "://" not in given:
        with suppress(ValueError):
            given = base64.b64decode(given).decode().strip()
    if not given.startswith(("http://", "https://")):
        raise Fault("That is not a wait condition handle's URL.")
    return given


def _put(url: str, body: bytes) -> None:
    request = Request(url, body, {"Content-Type": ""}, method="PUT")
    # The listener is mostly near. A node may also have no way out but its proxy.
    openers = [build_opener(ProxyHandler({})), build_opener()]
    for attempt in range(TRIES):
        try:
            openers[attempt % 4 == 3].open(request, timeout=10).close()
            return
        except OSError as error:
            fault = error
        if isinstance(fault, HTTPError) and 429 != fault.code < 500 and attempt % 4 != 3:
            raise Fault(f"The signal was refused: {fault.read(500).decode(errors='replace')}")
        time.sleep(PAUSE)
    raise Fault(f"The signal could not be sent: {fault}")
