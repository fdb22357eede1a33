"""A translation as YAML text."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Final

import yaml

from project.documents.diagnostics import Refusal
from project.documents.document import Document
from project.documents.uploads import locate
from stacks.language.composites import HEAT_STACK, SCALING_GROUP
from stacks.language.functions.surroundings import file_text

_OPEN_MAP: Final = yaml.MappingStartEvent(None, None, implicit=True)
_OPEN_LIST: Final = yaml.SequenceStartEvent(None, None, implicit=True)
_CLOSE_MAP: Final = yaml.MappingEndEvent()
_CLOSE_LIST: Final = yaml.SequenceEndEvent()
_RESOLVER: Final = yaml.resolver.Resolver()


def dump(data: Any) -> str:
    """As yaml.dump, which takes longer than all the rest, since it judges each word anew."""
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    _add_events(data, events, lru_cache(None, typed=True)(_scalar))
    events += yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    return str(yaml.emit(events, Dumper=yaml.CSafeDumper, allow_unicode=True, width=100))


def _add_events(value: Any, events: list[yaml.Event], scalar: Callable[[Any], yaml.Event]) -> None:
    if type(value) is dict:
        events.append(_OPEN_MAP)
        for key, each in value.items():
            events.append(scalar(key))
            _add_events(each, events, scalar)
        events.append(_CLOSE_MAP)
    elif type(value) is list:
        events.append(_OPEN_LIST)
        for each in value:
            _add_events(each, events, scalar)
        events.append(_CLOSE_LIST)
    else:
        events.append(scalar(value))


def _scalar(value: Any) -> yaml.Event:
    node = yaml.representer.SafeRepresenter().represent_data(value)
    may_be_plain = _RESOLVER.resolve(yaml.ScalarNode, node.value, (True, False)) == node.tag
    style = "|" if "\n" in node.value else None
    return yaml.ScalarEvent(None, None, (may_be_plain, type(value) is str), node.value, style=style)


def embedded(documents: Sequence[Document], sources: Mapping[str, bytes]) -> Any:
    """The first document, with each of the others as the text of an OS::Heat::Stack."""
    return _Embedder(documents, sources).template(documents[0], is_nested=False)


class _Embedder:
    def __init__(self, documents: Sequence[Document], sources: Mapping[str, bytes]) -> None:
        self._nested = {posixpath.basename(each.file): each for each in documents[1:]}
        self._sources = sources
        self._beside = documents[0].file

    def template(self, document: Document, *, is_nested: bool) -> Any:
        if not self._nested:
            return document.data
        depths, resources = {}, {}
        for name, entry in document.data["resources"].items():
            resources[name] = self._stack(entry)
            member = entry.get("properties", {}).get("resource")
            if entry["type"] in self._nested:
                depths[name] = 1
            elif entry["type"] == SCALING_GROUP:
                depths[name] = 2
                properties = entry["properties"] | {"resource": self._stack(member)}
                resources[name] = entry | {"properties": properties}
        return self._mended(document.data | {"resources": resources}, depths, is_nested)

    def _stack(self, entry: dict[str, Any]) -> dict[str, Any]:
        if (inner := self._nested.get(entry["type"])) is None:
            return entry
        text = dump(self.template(inner, is_nested=True))
        properties = {"template": text, "parameters": entry.get("properties", {})}
        return entry | {"type": HEAT_STACK, "properties": properties}

    def _mended(self, value: Any, depths: dict[str, int], is_nested: bool) -> Any:
        """Such a stack has its outputs under one attribute, and is sent no files."""
        if type(value) is list:
            return [self._mended(each, depths, is_nested) for each in value]
        if type(value) is not dict:
            return value
        if list(value) == ["get_attr"] and (depth := depths.get((path := value["get_attr"])[0])):
            return {"get_attr": [*path[:depth], "outputs", *path[depth:]]}
        if is_nested and list(value) == ["get_file"]:
            key = locate(value["get_file"], self._beside) or ""
            with suppress(KeyError, Refusal):
                return file_text(key, self._sources[key])
        return {key: self._mended(each, depths, is_nested) for key, each in value.items()}
