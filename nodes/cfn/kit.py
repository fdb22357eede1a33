"""The two shell scripts that give a node the tools.

The preparation is small, and runs before the user data. The parcel holds the tools and the stack's
metadata, and the node fetches it or is handed it over SSH.
"""

import base64
import hmac
import io
import json
import re
import shlex
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Final, TypedDict

GUEST: Final = Path(__file__).with_name("guest")
HOME: Final = "/opt/stackyard/cfn"
STATE: Final = "/var/lib/stackyard/cfn"
RUN_HOOKS: Final = f"exec {HOME}/run cfn-hup --run-hooks\n"

CALL: Final = re.compile(r"cfn-(?:init|signal|hup|get-metadata)\b")
_THEIRS: Final = re.compile(r"cfn-bootstrap|heat-cfntools|bin/cfn-|/cfn-hup\b")
_INSTALLER: Final = re.compile(
    r"(?<![\w./-])(?:pip[\d.]*|easy_install[\d.-]*|yum|dnf|apt|apt-get|ln|cp|curl|wget)(?=\s)"
)


class View(TypedDict):
    """What a node knows of its stack."""

    names: Sequence[str]
    """What the stack may be called, its name first."""
    self: str
    resources: Sequence[str]
    metadata: Mapping[str, Any]
    """By resource."""


def preparation(user_data: str, listener: str, token: str, key: str, *, fetches: bool) -> str:
    lines = filter(_THEIRS.search, user_data.replace("\\\n", " ").splitlines())
    installers = sorted({name for line in lines for name in _INSTALLER.findall(line)})
    settings = {
        "installers": " ".join(installers),
        "listener": listener,  # The script never reads it, but `needs_receiver` does.
        "key": key if fetches else "",
        "parcel": json.dumps(f"{listener}/parcel/{token}") if fetches else "",
    }
    first, *rest = (GUEST / "prepare.sh").read_text().splitlines(keepends=True)
    given = (f"{name}={shlex.quote(value)}\n" for name, value in settings.items())
    return "".join((first, *given, *(line for line in rest if not line.startswith("# "))))


def parcel(view: View, node_id: str, signals_url: str) -> str:
    """The tools come last, since the node takes them for a sign that all is there."""
    stack = json.dumps({**view, "signals": signals_url}).encode()
    return "".join(
        (
            f"set -e\numask 022\nmkdir -p {HOME}\ninstall -d -m 700 {STATE}\n",
            _put(f"{STATE}/stack.json", stack, "600"),
            f"[ -e {STATE}/before.json ] || cp -p {STATE}/stack.json {STATE}/before.json\n",
            _put(f"{HOME}/id", node_id.encode(), "644"),
            _put(f"{HOME}/tools.zip", tools(), "644"),
        )
    )


def sealed(script: str, key: str, nonce: str) -> str:
    """The node runs it as root, and it may come by plain HTTP. The key is in the user data and
    never in a request, and the node's nonce rules out an old answer."""
    text = f"\n{script.strip()}"
    return hmac.new(key.encode(), (nonce + text).encode(), "sha256").hexdigest() + text


@cache
def tools() -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", "from guest.cli import main\nmain()\n")
        for module in sorted(GUEST.glob("*.py")):
            archive.writestr(f"guest/{module.name}", module.read_bytes())
    return buffer.getvalue()


def _put(path: str, content: bytes, mode: str) -> str:
    """printf is a builtin, so `ps` shows nothing."""
    encoded, new = base64.b64encode(content).decode(), f"{path}.$$"
    return f"printf %s {encoded} | base64 -d >{new}\nchmod {mode} {new}\nmv -f {new} {path}\n"
