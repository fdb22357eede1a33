"""What is to be run on a node, and how it went."""

import hashlib
import json
from typing import Any, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

Tool: TypeAlias = Literal["script", "ansible", "puppet"]


class Task(BaseModel, frozen=True):
    tool: Tool
    text: str
    inputs: dict[str, Any] = {}
    outputs: tuple[str, ...] = ()
    """It writes each to the file `$heat_outputs_path.NAME`."""
    options: dict[str, Any] = {}
    """Those of `nodes.software.tools.OPTIONS` for its tool."""
    awaited: bool = True
    """Otherwise it is only started."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()


class Outcome(NamedTuple):
    exit_code: int
    stdout: str
    """Its end, if it is long. Likewise stderr."""
    stderr: str
    outputs: dict[str, str]
    """Those that were written."""

    @property
    def last_lines(self) -> str:
        lines = self.stdout.splitlines()[-6:] + self.stderr.splitlines()[-6:]
        return "\n".join(lines)
