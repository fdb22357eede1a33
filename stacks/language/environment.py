"""Reads environment files, each over the ones before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from project.documents.document import Place
from project.documents.uploads import locate
from stacks.language.mentions import names_a_file
from stacks.language.parameters import Parameter
from stacks.language.reading import Reader
from stacks.language.registry import Registry, Target
from stacks.language.template import Mention
from stacks.language.values import Value

SECTIONS: Final = (
    "parameters", "parameter_defaults", "resource_registry", "encrypted_param_names",
    "parameter_merge_strategies", "event_sinks",
)  # fmt: skip
_STRATEGIES: Final = ("overwrite", "merge", "deep_merge")


class Given(NamedTuple):
    value: Value
    place: Place


def is_parameter_file(data: Any) -> bool:
    """The AWS command line's list of ParameterKey and ParameterValue."""
    return isinstance(data, list) and all(map(_is_parameter, data))


def _is_parameter(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("ParameterKey"), str)


def _listed(reader: Reader, items: list[Any], root: Place) -> Iterator[tuple[str, Given]]:
    for number, item in enumerate(items):
        place = root / number
        if _is_parameter(item):
            yield item["ParameterKey"], Given(item.get("ParameterValue"), place / "ParameterValue")
        else:
            reader.error(place, "Each parameter must be a map with a text as its ParameterKey.")


@dataclass(slots=True)
class Environment:
    parameters: dict[str, Given] = field(default_factory=dict)
    defaults: dict[str, Given] = field(default_factory=dict)
    hidden: set[str] = field(default_factory=set)
    registry: Registry = field(default_factory=Registry)
    mentions: list[Mention] = field(default_factory=list)
    strategies: dict[str, str] = field(default_factory=dict)

    def add(self, reader: Reader, root: Place, declared: Mapping[str, Parameter]) -> None:
        data = root.document.data
        if isinstance(data, list):
            for name, given in _listed(reader, data, root):
                self._give(reader, self.parameters, name, given, declared, {})
            return
        data = reader.of_kind(dict, data, root)
        reader.check_keys(data, SECTIONS, root, "a section of an environment")
        for section in SECTIONS:
            if data.get(section, ...) is None:
                reader.error(
                    root.key(section),
                    f'The section "{section}" is empty. Remove it, or write {{}}.',
                )
        if data.get("event_sinks"):
            reader.findings.add(
                root.key("event_sinks").unsupported("Event sinks are not supported.")
            )
        self.hidden.update(reader.texts(data, "encrypted_param_names", root))
        strategies = reader.part(dict, data, "parameter_merge_strategies", root)
        for section, values in (
            ("parameters", self.parameters),
            ("parameter_defaults", self.defaults),
        ):
            for name, value in reader.part(dict, data, section, root).items():
                given = Given(value, root / section / name)
                self._give(reader, values, name, given, declared, strategies)
        registry = reader.part(dict, data, "resource_registry", root)
        self._register(
            reader, self.registry, registry, root / "resource_registry", registry.get("base_url")
        )

    def _give(
        self,
        reader: Reader,
        values: dict[str, Given],
        name: str,
        given: Given,
        declared: Mapping[str, Parameter],
        strategies: dict[str, Any],
    ) -> None:
        if given.value is not None or name not in values:
            old = values.get(name)
            values[name] = self._combined(reader, old, given, declared.get(name), strategies)

    def _combined(
        self,
        reader: Reader,
        old: Given | None,
        new: Given,
        parameter: Parameter | None,
        strategies: dict[str, Any],
    ) -> Given:
        if parameter is None:
            return new
        name = parameter.name
        strategy = strategies.get(name, self.strategies.get(name))
        if strategy not in _STRATEGIES:
            strategy = strategies.get("default", "overwrite")
        if self.strategies.setdefault(name, strategy) != strategy:
            reader.error(new.place, f'An earlier environment merges "{name}" in another way.')
        if old is None or old.value is None or strategy not in ("merge", "deep_merge"):
            return new
        try:
            before, after = parameter.typed(old.value), parameter.typed(new.value)
            if parameter.shape == "boolean" or type(before) is not type(after):
                raise ValueError("These values cannot be merged.")
            return Given(_merge(before, after, deep=strategy == "deep_merge"), new.place)
        except ValueError as fault:
            reader.error(new.place, f'Parameter "{name}": {fault}')
            return new

    def _register(
        self, reader: Reader, registry: Registry, raw: dict[str, Any], place: Place, base: Any
    ) -> None:
        for key, value in raw.items():
            here = place / key
            if key in ("hooks", "restricted_actions"):
                reader.findings.add(place.key(key).unsupported(f'"{key}" is not supported.'))
            elif isinstance(value, dict):
                at_top = key == "resources" and len(place.path) == 1
                inner = registry if at_top else registry.resources.setdefault(key, Registry())
                self._register(reader, inner, value, here, value.get("base_url", base))
            elif value is None:
                prefix = key.removesuffix("*")
                for name in [
                    name
                    for name in registry.types
                    if name == key or (prefix != key and name.startswith(prefix))
                ]:
                    del registry.types[name]
            elif key != "base_url" and (name := reader.of_kind(str, value, here)):
                registry.types[key] = self._target(key, name, here, base)

    def _target(self, key: str, name: str, place: Place, base: Any) -> Target:
        if "::" in name and not names_a_file(name):
            return Target(name)
        if isinstance(base, str) and "://" not in name:
            name = f"{base.removesuffix('/')}/{name}"
        self.mentions.append(Mention(name, place, is_template=True))
        return Target(locate(name, place.document.file) or name, is_file=True, entry=key)


def _merge(old: Value, new: Value, *, deep: bool) -> Value:
    if not isinstance(new, dict):
        return old + new
    merged = dict(old)
    for key, value in new.items():
        if deep and isinstance(value, dict | list | str) and type(old.get(key)) is type(value):
            merged[key] = _merge(old[key], value, deep=True)
        elif value is not None:
            merged[key] = value
    return merged
