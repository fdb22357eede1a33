"""The few lines of shell that a translation adds to the user's own."""

import base64
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

_GROUPS: Final = {".ansible": "ansible", ".yaml": "ansible", ".yml": "ansible", ".pp": "puppet"}
_SHELL: Final = re.compile(r"#!.*[/ ](ba|da|k|z|a)?sh\b.*")
_VARIABLE: Final = re.compile(r"[A-Za-z_]\w*", re.A)
_READS_OTHER_CODE: Final = re.compile(r"(?:^|[\s;])(?:\.|source|eval)[ \t]")


def group_of(file: str) -> str:
    return _GROUPS.get(posixpath.splitext(file.partition("?")[0])[1].lower(), "script")


def install_roles(roles: Sequence[str]) -> str:
    commands = " &&\n".join(f"ansible-galaxy install {shlex.quote(role)}" for role in roles)
    return f"#!/bin/bash\n{commands}\n"


def write_file(path: str, content: bytes) -> str:
    """Base64 keeps every byte, where get_file would mend line ends."""
    folder, target = shlex.quote(posixpath.dirname(path) or "."), shlex.quote(path)
    return (
        f"#!/bin/sh -e\nmkdir -p -- {folder}\nbase64 -d > {target} <<'.'\n"
        f"{base64.encodebytes(content).decode()}.\n"
    )


def keeping_outputs(script: str, names: Sequence[str]) -> tuple[str, str] | None:
    """What goes before and after a shell script, so that its variables become its outputs.
    None for one that sets none of them, or is not for a shell."""
    first = script.partition("\n")[0].rstrip()
    if first.startswith("#!") and not _SHELL.fullmatch(first):
        return None
    may_set_any = _READS_OTHER_CODE.search(script)
    lines = [
        f'  [ -z "${{{name}+set}}" ] || [ -s "$heat_outputs_path.{name}" ] ||'
        f' printf %s "${name}" > "$heat_outputs_path.{name}"\n'
        for name in names
        if _VARIABLE.fullmatch(name) and (may_set_any or name in script)
    ]
    if not lines:
        return None
    start = first if first.startswith("#!") else "#!/bin/bash"
    before = f"{start}\ntosca_outputs() {{\n{''.join(lines)}}}\ntrap tosca_outputs EXIT\n"
    # The script may set a trap of its own in the place of this one.
    return before, '\ntosca_status=$?\ntosca_outputs\nexit "$tosca_status"\n'
