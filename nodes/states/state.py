"""One state, as a file declares it, and what came of it."""

from typing import Any, Final, Literal, TypeAlias

from pydantic import BaseModel
from typing_extensions import TypedDict

Function: TypeAlias = Literal[
    "present",
    "profile",
    "absent",
    "volume_present",
    "volume_absent",
    "volume_attached",
    "volume_detached",
]
Guard: TypeAlias = bool | list[str] | None

MODULE: Final = "cloud"


class State(BaseModel, frozen=True):
    key: str
    """Its id in the file. One of several `names` has `ID:NAME`. Unique, as results go by it."""
    function: Function
    name: str
    arguments: dict[str, Any] = {}
    """The function's own, which fit its model in `nodes.states.arguments`."""
    after: tuple[str, ...] = ()
    """The keys of the states that an `order` puts before it, however they end."""
    require: tuple[str, ...] = ()
    onchanges: tuple[str, ...] = ()
    onfail: tuple[str, ...] = ()
    onlyif: Guard = None
    unless: Guard = None
    guard_node: str = ""
    line: int = 0


class Outcome(TypedDict):
    name: str
    result: bool | None
    """None, in test mode, for a change that is pending."""
    changes: dict[str, dict[Literal["old", "new"], Any]]
    comment: str
