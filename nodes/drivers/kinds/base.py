from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

Offering: TypeAlias = Literal["image", "flavor", "key", "network", "subnet", "external"]
"""What a provider has by name. An "external" network is one that public addresses come from."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    names: ClassVar[Mapping[str, Offering]] = {}
    """The fields that may name something that the provider offers. A driver gets its id there."""
    refers: ClassVar[tuple[str, ...]] = ()
    """The fields that hold the id of another thing, several ids, or records that do."""

    def uses(self) -> Mapping[str, str]:
        """The things that cannot go while this one exists: outside id to the field naming it."""
        used: dict[str, str] = {}
        for name in self.refers:
            value = getattr(self, name)
            for each in value if isinstance(value, tuple) else [value]:
                ids = each.uses() if isinstance(each, Record) else [each]
                used |= dict.fromkeys(filter(None, ids), name)
        return used


class Spec(Record):
    kind: ClassVar[str]
    holds_data: ClassVar[bool] = False
    """Removing one destroys what a user stored."""
    is_link: ClassVar[bool] = False
    """It only joins other things, so it can be removed and made again without loss."""
    hints: ClassVar[frozenset[str]] = frozenset()
    """Fields that Stackyard fills in for a driver that has a use for them. They ask for nothing."""

    @property
    def takes_data_with_it(self) -> bool:
        return self.holds_data

    def claims(self) -> Iterable[str]:
        """What only one thing at a time can have. A replacement must wait for it to be free."""
        return ()

    def irreversible(self, present: Mapping[str, Any]) -> Mapping[str, str]:
        """The fields that cannot go from their present value to this spec's, each with why."""
        return {}
