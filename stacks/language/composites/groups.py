"""OS::Heat::ResourceGroup and ResourceChain: members that are named by number."""

import itertools
from dataclasses import replace

from project.documents.diagnostics import Refusal
from project.documents.document import Place
from stacks.language.composites.base import Inner
from stacks.language.definition import Definition, Resolved
from stacks.language.expressions import Constant, Invalid
from stacks.language.functions.collections import map_text
from stacks.language.paths import MISSED, follow
from stacks.language.template import Body, Field, Resource
from stacks.language.values import (
    UNKNOWN,
    Value,
    is_known,
    is_secret,
    kind_of,
    opened,
    revealed,
    secret_if,
    unmarked,
)


class Group(Inner):
    def __init__(self, owner: Definition, members: list[Resource], removed: Value) -> None:
        self._removed = removed
        body = Body(resources={member.name: member for member in members})
        super().__init__(
            owner, replace(owner.scope.template, body=body, assertions=[], unroll=None), {}
        )

    def attribute(self, path: list[Value], place: Place) -> Value:
        if not path:
            names = self.owner.found.schema.attributes.keys() - {"attributes"}
            return {name: self.attribute([name], place) for name in sorted(names)}
        key, rest = revealed(path[0]), path[1:]
        if key.startswith("resource."):
            return self.of_member(key, rest, place)
        if key == "refs":
            return follow([member.ref for member in self.resources.values()], rest)
        if key == "refs_map":
            return {name: member.ref for name, member in self.resources.items()}
        if key == "removed_rsrc_list":
            return self._removed
        if key != "attributes":
            return list(self.of_each(path, place).values())
        if not rest:
            raise Refusal(place.error('"attributes" needs the name of an attribute after it.'))
        return self.of_each(rest, place)

    def read(self, member: Definition, path: list[Value], place: Place) -> Value:
        if not member.found.template and (fault := member.attribute_fault(path[0], place)):
            raise Invalid(fault)
        return member.attribute(path, place)

    def of_each(self, path: list[Value], place: Place) -> dict[str, Value]:
        values = {name: self.read(member, path, place) for name, member in self.resources.items()}
        self.run.measure(list(values), place, kept=False)
        if MISSED in values.values():
            self.warn_of_missed_path(place, path, "null")
        return {name: None if value is MISSED else value for name, value in values.items()}


class Sample(Group):
    """One member, to check a group whose count is not known."""

    def finish(self) -> None:
        pass


def expand_group(owner: Definition, resolved: Resolved) -> Group | None:
    properties, run = resolved.properties, owner.scope.run
    count, index_var = revealed(properties["count"]), revealed(properties["index_var"])
    policies, member = properties.get("removal_policies", []), properties["resource_def"]
    if member is UNKNOWN or not is_known([index_var, policies, member["type"]]):
        return None
    if count is UNKNOWN and not run.checking:
        return None
    place = owner.entry.properties.place
    size = 1 if count is UNKNOWN else count
    run.make_room(size, place / "count")
    removed = _removed_names(owner, policies, place / "removal_policies")
    names = (name for name in map(str, itertools.count()) if name not in removed)
    members = copies(owner, "resource_def", member, list(itertools.islice(names, size)), index_var)
    left_out = secret_if(is_secret(policies), sorted(removed))
    return (Sample if count is UNKNOWN else Group)(owner, members, left_out)


def _removed_names(owner: Definition, policies: Value, place: Place) -> set[str]:
    names = {str(name) for each in revealed(policies) for name in each.get("resource_list", ())}
    if not all(map(str.isdigit, names)):
        message = "Only a member's name, such as 0, removes it. An id or other text does nothing."
        owner.scope.run.findings.add(place.warning(message))
    return names


def copies(
    owner: Definition, key: str, member: dict[str, Value], names: list[str], index_var: str = ""
) -> list[Resource]:
    """`member` is the owner's property `key`."""
    run, place = owner.scope.run, owner.entry.properties.place / key
    given, secret = unmarked(member.get("properties", {}))
    if isinstance(given, dict):
        given = secret_if(secret, {key: item for key, item in given.items() if item is not None})
    weight = run.measure([given, member.get("metadata")], place, kept=False)
    run.afford(weight.values * len(names), weight.memory * len(names), place)
    type_name = _type_name(member["type"], place / "type")
    settings = {"metadata": Field(Constant(member.get("metadata")), place / "metadata")}
    return [
        Resource(
            name,
            type_name,
            owner.entry.place,
            place / "type",
            Field(Constant(_numbered(given, index_var, name)), place / "properties"),
            settings=settings,
        )
        for name in names
    ]


def _numbered(value: Value, index_var: str, name: str) -> Value:
    if not index_var:
        return value
    return map_text(value, lambda text: text.replace(index_var, name), keys=False)


def expand_chain(owner: Definition, resolved: Resolved) -> Group | None:
    properties, place = resolved.properties, owner.entry.properties.place
    types, concurrent = opened(properties["resources"]), revealed(properties["concurrent"])
    if not is_known([types, concurrent]):
        return None
    owner.scope.run.make_room(len(types), place / "resources")
    given = Field(Constant(properties.get("resource_properties")), place / "resource_properties")
    members = [
        Resource(
            str(index),
            _type_name(type_name, place / "resources" / index),
            owner.entry.place,
            place / "resources" / index,
            given,
            depends_on=[str(index - 1)] if index and not concurrent else [],
        )
        for index, type_name in enumerate(types)
    ]
    return Group(owner, members, [])


def _type_name(value: Value, place: Place) -> str:
    if isinstance(value, str) and value:
        return value
    what = "a secret" if is_secret(value) else kind_of(value) if value != "" else "empty text"
    raise Refusal(place.error(f"A member's type cannot be {what}."))
