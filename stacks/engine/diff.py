"""What differs between two declarations of a resource."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from stacks.engine.records import Declared
from stacks.language.schema import Schema
from stacks.language.scope import Resolved
from stacks.language.values import Value, is_known, revealed

# Python holds 1, 1.0 and True equal, and a template does not, so values are compared as JSON.
_canonical = json.JSONEncoder(sort_keys=True, default=lambda marked: marked.value).encode


class Difference(NamedTuple):
    name: str
    old: Value
    new: Value
    replaces: bool = False

    @property
    def certain(self) -> bool:
        return is_known(self.new)


def same(old: Value, new: Value) -> bool:
    kind = type(new) if type(old) is type(new) else None
    if kind is str or kind is int or kind is bool:
        return bool(old == new)
    if kind is list:
        return len(old) == len(new) and all(map(same, old, new))
    if kind is dict and old.keys() == new.keys():
        return all(map(same, map(old.get, new), new.values()))
    return is_known(new) and _canonical(old) == _canonical(new)


def declared_by(resolved: Resolved) -> Declared:
    declared = Declared(properties=resolved.properties)
    if resolved.metadata:
        declared["metadata"] = resolved.metadata
    if resolved.deletion_policy != "Delete":
        declared["deletion_policy"] = revealed(resolved.deletion_policy)
    if resolved.replace_policy != "Delete":
        declared["replace_policy"] = revealed(resolved.replace_policy)
    if resolved.update_policy:
        declared["update_policy"] = resolved.update_policy
    if resolved.creation_policy:
        declared["creation_policy"] = resolved.creation_policy
    if resolved.external_id is not None:
        declared["external_id"] = resolved.external_id
    return declared


def differences(old: Declared, new: Declared, schema: Schema) -> list[Difference]:
    if same(old, new):  # As nearly all are, in an update.
        return []
    found = [
        Difference(
            name, before, after, name in schema.properties and schema.properties[name].replaces
        )
        for name, before, after in _changed(old["properties"], new["properties"])
    ]
    if len(old) > 1 or len(new) > 1:
        found += [
            Difference(name.replace("_", " "), *_narrowed(before, after), name == "external_id")
            for name, before, after in _changed({**old, "properties": 0}, {**new, "properties": 0})
        ]
    return found


def _narrowed(old: Value, new: Value) -> tuple[Value, Value]:
    """Only the keys that differ, since metadata may hold whole programs."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old, new
    pairs = {name: _narrowed(before, after) for name, before, after in _changed(old, new)}
    return (
        {name: pair[0] for name, pair in pairs.items() if name in old},
        {name: pair[1] for name, pair in pairs.items() if name in new},
    )


def _changed(old: Mapping[str, Value], new: Mapping[str, Value]) -> list[tuple[str, Value, Value]]:
    pairs = ((name, old.get(name), new.get(name)) for name in {**old, **new})
    return [pair for pair in pairs if not same(pair[1], pair[2])]
