"""What the tools share: the stack as the node knows it, the log, and running programs."""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

HOME = Path("/opt/stackyard/cfn")
STATE = Path("/var/lib/stackyard/cfn")
LOGS = Path("/var/log")
# Any user can read a command line, but not another's environment.
FROM_ENVIRONMENT = 'eval "unset CFN_COMMAND\n$CFN_COMMAND"'


class Fault(Exception):
    """In words for the template's author."""


def private(path: Path, mode: str) -> Any:
    return open(
        path, mode, encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)
    )


def log(name: str, text: str) -> None:
    print(text, flush=True)
    with private(LOGS / f"{name}.log", "a") as file:
        file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}\n")


def read_stack(file: str = "stack.json") -> Any:
    try:
        return json.loads((STATE / file).read_text("utf-8"))
    except PermissionError:
        raise Fault("Only root can read the stack's metadata and signal its resources.") from None


def own_stack(asked: "str | None", resource: str) -> Any:
    stack = read_stack()
    if asked and asked not in stack["names"]:
        raise Fault(f'This node belongs to the stack "{stack["names"][0]}", not to "{asked}".')
    if resource not in stack["resources"]:
        raise Fault(f'The stack has no resource "{resource}".')
    return stack


def metadata_of(asked: "str | None", resource: str) -> Any:
    if os.access(STATE / "fetch", os.R_OK):  # If the listener is away, the last copy serves.
        subprocess.call(["sh", str(STATE / "fetch")], stderr=subprocess.DEVNULL)
    metadata = own_stack(asked, resource)["metadata"].get(resource)
    if not metadata:
        raise Fault(
            f'"{resource}" has no metadata, or this server does not name it, or its metadata '
            "refers to this server or to a resource that is made after it."
        )
    return metadata


def value_at(data: Any, path: str) -> Any:
    """A backslash makes a dot part of a key."""
    for key in re.split(r"(?<!\\)\.", path) if path else ():
        data = data.get(key.replace("\\.", ".")) if isinstance(data, dict) else None
    return data


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def as_list(value: Any) -> "list[Any]":
    return value if isinstance(value, list) else [value] if value else []


def is_true(value: Any) -> bool:
    return str(value).strip().lower() == "true"


def run(
    command: Any, env: Any = None, cwd: "str | None" = None, user: "str | None" = None
) -> "tuple[int, str]":
    """A text goes to the shell, and a list does not. Gives the exit status and the output."""
    env = {name: as_text(value) for name, value in (os.environ if env is None else env).items()}
    if isinstance(command, list):
        arguments = (["runuser", "-u", user, "--"] if user else []) + list(map(as_text, command))
    else:
        env["CFN_COMMAND"] = as_text(command).replace("\r\n", "\n")
        shell = ["su", "-s", "/bin/sh", user] if user else ["/bin/sh"]
        arguments = [*shell, "-c", FROM_ENVIRONMENT]
    with tempfile.TemporaryFile() as output:  # A daemon that it starts would hold a pipe open.
        try:
            status = subprocess.call(
                list(map(_utf8, arguments)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={_utf8(name): _utf8(value) for name, value in env.items()},
                cwd=cwd,
            )
        except OSError as error:
            return 127, str(error)
        output.seek(0)
        return status, output.read().decode(errors="replace").rstrip()


def _utf8(text: str) -> bytes:
    """With no locale, Python 3.6 would take only ASCII."""
    return text.encode(errors="surrogateescape")


def succeeds(*arguments: str) -> bool:
    return run(list(arguments))[0] == 0


def must(*arguments: str, env: Any = None) -> None:
    status, output = run(list(arguments), env)
    if status:
        raise Fault(f"{arguments[0]} ended with status {status}.\n{last_lines(output)}".strip())


def last_lines(output: str) -> str:
    """Whole ones, since half a secret would not be masked."""
    return "\n".join(line for line in output.splitlines()[-10:] if len(line) < 1000)
