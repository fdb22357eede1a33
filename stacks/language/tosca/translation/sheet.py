"""One HOT template in the making, and the document that it becomes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Final

from project.documents.diagnostics import Position
from project.documents.document import Document, Path, Place
from stacks.language.dialect import HOT_VERSIONS, Dialect
from stacks.language.functions.table import functions_of
from stacks.language.tosca.definitions.normative import BUILT_IN
from stacks.language.tosca.topology.model import Entity
from stacks.language.tosca.written import Written

_NEEDS_VERSION: Final = {
    "str_split": "2015-10-15",
    "map_merge": "2016-04-08",
    "map_replace": "2016-10-14",
    "list_concat": "2017-09-01",
    "str_replace_vstrict": "2017-09-01",
}
_RESERVED: Final = frozenset(functions_of(Dialect("hot", HOT_VERSIONS[-1]), "values"))


class Call(dict[str, Any]):
    """A function of HOT, as opposed to a map that the user wrote."""


def resource_id(name: str) -> Call:
    return Call(get_resource=name)


def attribute(*path: Any) -> Call:
    return Call(get_attr=list(path))


def plain_map(items: dict[str, Any]) -> dict[str, Any]:
    """A user's map such as {get_file: x} must stay data, though HOT would run it."""
    if len(items) != 1 or (key := next(iter(items))) not in _RESERVED:
        return items
    return Call(map_replace=[{"key": items[key]}, {"keys": {"key": key}}])


@dataclass(slots=True)
class Resource:
    name: str
    type: Any
    place: Place
    owner: Entity
    """The node template or the policy that it comes from."""
    properties: dict[str, Any]
    """A value at any depth may be `Written`, which says where it came from."""
    depends_on: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Sheet:
    place: Place
    description: str = ""
    parameters: dict[str, Written] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    outputs: dict[str, Written] = field(default_factory=dict)


class Generated(Document):
    """HOT that was never text. Its places are those of the TOSCA that it came from."""

    def __init__(self, file: str, sheet: Sheet) -> None:
        self.file, self.first_short_form, self._has_duplicates = file, None, False
        self._origins: dict[Path, Place] = {(): sheet.place}
        self._version = HOT_VERSIONS[0]
        body = {
            "parameters": sheet.parameters,
            "resources": {name: _entry(each) for name, each in sheet.resources.items()},
            "outputs": sheet.outputs,
        }
        described = {"description": sheet.description} if sheet.description else {}
        plain = self._plain(body, ())
        self.data = {"heat_template_version": self._version, **described, **plain}

    def position(self, path: Path, *, on_key: bool) -> Position:
        while path not in self._origins:
            path = path[:-1]
        return self._origins[path].position

    def _plain(self, value: Any, path: Path) -> Any:
        while type(value) is Written:
            if value.place.document.file != BUILT_IN:
                self._origins[path] = value.place
            value = value.value
        if type(value) is list:
            return [self._plain(each, (*path, index)) for index, each in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if type(value) is Call:
            self._version = max(self._version, _NEEDS_VERSION.get(next(iter(value)), ""))
        return {key: self._plain(each, (*path, key)) for key, each in value.items()}


def _entry(resource: Resource) -> Written:
    entry: dict[str, Any] = {"type": resource.type}
    if resource.properties:
        entry["properties"] = resource.properties
    if resource.depends_on:
        entry["depends_on"] = distinct(resource.depends_on)
    return Written(entry, resource.place)


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def bare(value: Any) -> Any:
    while type(value) is Written:
        value = value.value
    return value


def present(**properties: Any) -> dict[str, Any]:
    return {key: value for key, value in properties.items() if bare(value) not in (None, "", [])}


def target_of(call: Call) -> str:
    """The parameter or resource that it reads."""
    (argument,) = call.values()
    return str(argument[0] if type(argument) is list else argument)


def rewritten(value: Any, change: Callable[[Call], Any]) -> Any:
    """With each reference to a parameter or a resource changed."""
    if type(value) is Written:
        return Written(rewritten(value.value, change), value.place)
    if type(value) is list:
        return [rewritten(each, change) for each in value]
    if type(value) is Call and value.keys() & {"get_param", "get_resource", "get_attr"}:
        return change(value)
    if isinstance(value, dict):
        return type(value)({key: rewritten(each, change) for key, each in value.items()})
    return value
