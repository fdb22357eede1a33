"""Infers which parameters name an image, flavor, key or network, from where they are used."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from stacks.language.composites import AWS_STACK, GROUP
from stacks.language.expressions import Constant, Expression, ListOf, MapOf
from stacks.language.functions.logic import Choice
from stacks.language.functions.references import ParameterValue
from stacks.language.limits import NESTING
from stacks.language.run import Run
from stacks.language.schema import Offer, Property
from stacks.language.template import Field, Resource, Template


class Offers:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._known: dict[str, dict[str, Offer]] = {}

    def of(self, template: Template, depth: int = 0) -> dict[str, Offer]:
        if template.file not in self._known and depth <= NESTING:
            offers = self._known[template.file] = {}
            for resource in template.body.resources.values() if template.parameters else ():
                offers.update(self._in_resource(resource, depth))
            offers.update(
                {name: each.names for name, each in template.parameters.items() if each.names}
            )
        return self._known.get(template.file, {})

    def _in_resource(self, resource: Resource, depth: int) -> Iterator[tuple[str, Offer]]:
        written = resource.properties.expression
        if not isinstance(written, MapOf):
            return
        found = self._run.find_type(resource, self._run.library.environment.registry)
        if found.name == GROUP:
            yield from self._in_member(
                resource, written.items.get("resource_def"), "type", "properties", depth
            )
        elif found.name == AWS_STACK:
            yield from self._in_member(resource, written, "TemplateURL", "Parameters", depth)
        else:
            rules: Mapping[str, Property] = found.schema.properties
            if found.template:
                inner = self.of(found.template, depth + 1)
                rules = {name: Property("string", names=offer) for name, offer in inner.items()}
            yield from _uses(written, Property("map", keys=rules))

    def _in_member(
        self,
        owner: Resource,
        written: Expression | None,
        type_key: str,
        values_key: str,
        depth: int,
    ) -> Iterator[tuple[str, Offer]]:
        items = written.items if isinstance(written, MapOf) else {}
        type_name = items.get(type_key)
        if (
            isinstance(type_name, Constant)
            and isinstance(type_name.constant, str)
            and values_key in items
        ):
            member = replace(
                owner, type=type_name.constant, properties=Field(items[values_key], owner.place)
            )
            yield from self._in_resource(member, depth)


def _uses(written: Expression, rule: Property) -> Iterator[tuple[str, Offer]]:
    if isinstance(written, ParameterValue) and isinstance(written.argument, Constant):
        if rule.names and isinstance(written.argument.constant, str):
            yield written.argument.constant, rule.names
    elif isinstance(written, Choice):
        for branch in written.parts():
            yield from _uses(branch, rule)
    elif isinstance(written, ListOf) and rule.item:
        for item in written.items:
            yield from _uses(item, rule.item)
    elif isinstance(written, MapOf) and rule.keys:
        for key, item in written.items.items():
            if key in rule.keys:
                yield from _uses(item, rule.keys[key])
