"""What is to be run on a node, and how it went."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

Tool: TypeAlias = Literal["script", "ansible", "puppet"]


class Task(BaseModel, frozen=True):
    tool: Tool
    text: str = ""
    inputs: dict[str, Any] = {}
    outputs: tuple[str, ...] = ()
    """It writes each to the file `$heat_outputs_path.NAME`."""
    options: dict[str, Any] = {}
    """Those of `nodes.software.tools.OPTIONS` for its tool."""
    awaited: bool = True
    """Otherwise it is only started."""
    check: bool = False
    """A dry run. A script has none, so it is only named."""
    environment: dict[str, Any] = {}
    """Variables for any tool. A script's inputs are variables too, and come first."""
    directory: str = ""
    """Where it runs."""
    path: str = ""
    """A file on the node to run instead of `text`, from `directory`."""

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

    def last_lines(self, mask: Callable[[str], str]) -> str:
        """Masked before they are cut, since part of a secret would not be recognized."""
        ends = (mask(stream).splitlines()[-6:] for stream in (self.stdout, self.stderr))
        return "\n".join("\n".join(lines)[-3000:] for lines in ends if lines)
