import zlib
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from nodes.drivers.contract import Settings


class Fault(BaseModel):
    model_config = ConfigDict(extra="forbid")

    call: Literal["create", "update", "delete", "read", "find", "start", "stop", "reboot"] = (
        "create"
    )
    kind: str = "*"
    name: str = "*"
    effect: Literal["refuse", "throttle", "lose_answer", "break"] = "refuse"
    times: int | None = Field(default=None, ge=1)
    message: str = ""

    def matches(self, call: str, kind: str, name: str) -> bool:
        return call == self.call and fnmatchcase(kind, self.kind) and fnmatchcase(name, self.name)


class SimulatorSettings(Settings):
    least_delay: float = Field(
        default=0, ge=0, le=3000, description="Seconds that a change takes, at least."
    )
    most_delay: float = Field(
        default=0, ge=0, le=3000, description="At most. The same name always takes the same time."
    )
    answer_signals: bool = Field(
        default=True, description="Wait conditions succeed by themselves, as no user data runs."
    )
    faults: list[Fault] = Field(
        default=[],
        description='For example: [{"call": "create", "kind": "server", "name": "db*", '
        '"effect": "refuse", "times": 1}]. Other effects: throttle, lose_answer, break.',
    )

    def delay_of(self, name: str) -> float:
        share = zlib.crc32(ascii(name).encode()) / 2**32
        return self.least_delay + max(self.most_delay - self.least_delay, 0) * share
