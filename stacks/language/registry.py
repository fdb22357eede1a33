"""An environment's resource_registry: which type or template a type's name stands for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Final, NamedTuple

_BUILT_IN: Final = {"OS::Quantum*": "OS::Neutron*"}
_LONGEST_CHAIN: Final = 50


class Target(NamedTuple):
    name: str
    is_file: bool = False
    entry: str = ""
    """The registry's key that led to a file."""


@dataclass(slots=True)
class Registry:
    types: dict[str, Target] = field(default_factory=dict)
    resources: dict[str, "Registry"] = field(default_factory=dict)
    """What holds for one resource's name only, and for the resources within it."""

    def resolve(self, type_name: str, resource: str, exists: Callable[[str], bool]) -> Target:
        """As in Heat, a mapping that leads to no type is passed over."""
        seen: set[str] = set()

        def follow(name: str) -> Target:
            seen.add(name)
            dead_end = Target(name)
            for target in self._candidates(name, resource):
                if target.is_file:
                    return target
                if target.name not in seen and len(seen) < _LONGEST_CHAIN:
                    dead_end = follow(target.name)
                    if dead_end.is_file or exists(dead_end.name):
                        return dead_end
            return Target(name) if exists(name) else dead_end

        return follow(type_name)

    def _candidates(self, name: str, resource: str) -> Iterator[Target]:
        if resource in self.resources and name in self.resources[resource].types:
            yield self.resources[resource].types[name]
        # Heat sorts by key, which puts a wildcard before the names that it covers.
        yield from _matches(self.types, name)
        yield from _matches({key: Target(value) for key, value in _BUILT_IN.items()}, name)

    def within(self, resource: str, used: str = "") -> "Registry":
        """The registry inside a composite. A template may wrap the type that it stands for."""
        inner = Registry({key: target for key, target in self.types.items() if key != used})
        for pattern, own in self.resources.items():
            if fnmatchcase(resource, pattern):
                inner.resources |= own.resources
        return inner


def _matches(types: Mapping[str, Target], name: str) -> Iterator[Target]:
    for key in sorted(
        {name, *(f"{name[:end]}*" for end in range(min(len(name), 200) + 1))} & types.keys()
    ):
        target = types[key]
        if key == name:
            yield target
        elif not target.is_file and target.name != name:
            rest = name[len(key) - 1 :] if target.name.endswith("*") else ""
            yield Target(target.name.removesuffix("*") + rest)
