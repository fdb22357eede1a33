"""One resource of a scope: what it needs, what it asks for, and what it turned out to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final

from project.documents.diagnostics import Diagnostic, LimitReached, Position, Refusal
from project.documents.document import Place
from project.jobs.masking import MASK
from stacks.language.composites import COMPOSITES, takes_attribute
from stacks.language.expressions import ABSENT, Constant, Expression, ListOf, MapOf
from stacks.language.paths import follow
from stacks.language.properties import Conformer, opened_within, to_shape
from stacks.language.run import Found
from stacks.language.template import Field, Resource
from stacks.language.values import (
    UNKNOWN,
    Secret,
    Unknown,
    Value,
    is_secret,
    kind_of,
    revealed,
    shown,
)

if TYPE_CHECKING:
    from stacks.language.composites.base import Inner
    from stacks.language.scope import Scope

_POLICIES: Final = ("Delete", "Retain", "Snapshot")


@dataclass(slots=True)
class Resolved:
    properties: dict[str, Value]
    notes: list[str] = field(default_factory=list)
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole. So may the two policies that are maps."""
    deletion_policy: str = "Delete"
    replace_policy: str = "Delete"
    update_policy: Value = field(default_factory=dict)
    creation_policy: Value = field(default_factory=dict)
    external_id: Value = None
    size: int | None = None
    """A scaling group's, which the engine sets before it expands one."""


class Definition:
    __slots__ = (
        "_attributes",
        "_members",
        "enabled",
        "entry",
        "found",
        "name",
        "needs",
        "path",
        "ref",
        "scope",
        "type",
    )

    def __init__(
        self, scope: "Scope", entry: Resource, found: Found, enabled: bool | Unknown
    ) -> None:
        self.scope = scope
        self.entry = entry
        self.found = found
        self.enabled = enabled
        self.name = entry.name
        self.path = scope.prefix + entry.name.replace("%", "%25").replace("/", "%2F")
        self.type = found.name
        self.needs: frozenset[str] = frozenset()
        self.ref: Value = UNKNOWN
        self._attributes: Mapping[str, Value] | Unknown = UNKNOWN
        self._members: Inner | None = None

    @property
    def uncertain(self) -> bool:
        return self.enabled is UNKNOWN

    @property
    def composite(self) -> bool:
        return self.found.template is not None or self.type in COMPOSITES

    @property
    def position(self) -> Position:
        return self.entry.place.position

    def position_of(self, property_name: str) -> Position:
        return self.entry.properties.place.key(property_name).position

    def resolve(self) -> Resolved:
        """Raises Refusal with every finding."""
        faults: list[Diagnostic] = []
        resolved = self._conform(self._evaluate(self.entry.properties, faults), faults)
        for name, setting in self.entry.settings.items():
            value = self._evaluate(setting, faults)
            try:
                self._set(resolved, name, value)
            except ValueError as fault:
                faults.append(setting.place.error(f"{setting.place.path[-1]} {fault}."))
        if faults:
            raise Refusal(*faults)
        return resolved

    def structure_faults(self) -> list[Diagnostic]:
        """What is wrong with the properties, whatever their functions give."""
        faults: list[Diagnostic] = []
        self._conform(_skeleton(self.entry.properties.expression), faults)
        return faults

    def expand(self, resolved: Resolved, ref: Value) -> "Scope | None":
        """The members of a composite, or None while they are not known."""
        self.ref = ref
        return self.scope.run.expand(self, resolved)

    def settle(self, ref: Value, attributes: Mapping[str, Value] | Unknown) -> None:
        self.ref, self._attributes, self._members = ref, attributes, None

    def settle_by(self, ref: Value, members: "Inner") -> None:
        self.ref, self._members = ref, members

    def attribute(self, path: list[Value], place: Place) -> Value:
        """An attribute by its name and a path into it, or all of them. May give MISSED."""
        if path and (fault := self.attribute_fault(path[0], place)):
            raise Refusal(fault)
        if self._members is not None and path and is_secret(path[0]):
            raise Refusal(place.error("The name of a member or of its attribute cannot be secret."))
        if self._members is not None:
            return self._members.attribute(path, place)
        attributes = self._attributes
        if attributes is UNKNOWN:
            return UNKNOWN
        if not path:
            return {
                name: attributes.get(name)
                for name in self.found.schema.attributes
                if name != "show"
            }
        value = attributes.get(revealed(path[0]))
        return value if value is None or len(path) == 1 else follow(value, path[1:])

    def attribute_fault(self, marked: Value, place: Place) -> Diagnostic | None:
        name, schema = revealed(marked), self.found.schema
        told = self._attributes if schema.open_attributes else {}
        if isinstance(name, str):
            if told is UNKNOWN or name in told:
                return None
            if name in schema.unsupported_attributes:
                return place.unsupported(f'The attribute "{name}" of {self.type} is not supported.')
            if (
                name in schema.attributes
                or schema.open
                or takes_attribute(self.type, self.found.template, name)
            ):
                return None
        if name is UNKNOWN or (name == "show" and not self.type.startswith("AWS::")):
            return None
        others = () if told is UNKNOWN else told
        hint = self.scope.run.findings.suggest(
            marked, [*schema.attributes, *schema.unsupported_attributes, *others]
        )
        return place.error(f'"{self.name}" ({self.type}) has no attribute {shown(marked)}.{hint}')

    def _evaluate(self, written: Field, faults: list[Diagnostic]) -> Value:
        """Evaluates each key of a map apart, so that one fault does not hide the next."""
        expression, place = written
        if type(expression) is MapOf:
            value = {
                key: result
                for key, item in expression.items.items()
                if (result := self._attempt(item, faults)) is not ABSENT
            }
        else:
            value = self._attempt(expression, faults)
        try:
            self.scope.measure(value, place)
        except LimitReached:
            raise
        except Refusal as refusal:
            faults += refusal.diagnostics
        return None if value is ABSENT else value

    def _attempt(self, expression: Expression, faults: list[Diagnostic]) -> Value:
        try:
            return expression.evaluate(self.scope)
        except LimitReached:
            raise
        except Refusal as refusal:
            if not self.uncertain:  # Its condition may be there to prevent this very fault.
                faults += refusal.diagnostics
            return UNKNOWN

    def _conform(self, given: Value, faults: list[Diagnostic]) -> Resolved:
        schema, place = self.found.schema, self.entry.properties.place
        if schema.open and isinstance(given, Secret) and isinstance(revealed(given), dict):
            return Resolved({MASK: given})  # Its keys may be secret too.
        try:
            given = {} if given is None else opened_within(given, schema.properties)
        except ValueError as fault:
            faults.append(place.error(str(fault)))
            given = UNKNOWN
        if type(given) is not dict:
            if given is not UNKNOWN:
                faults.append(place.error(f"The properties must be a map, not {kind_of(given)}."))
            return Resolved(
                {
                    key: UNKNOWN
                    for key, rule in schema.properties.items()
                    if not (rule.unsupported or rule.harmless)
                }
            )
        if schema.open:
            return Resolved(dict(given))
        conformer = Conformer(
            place, self.type, self.scope.template.dialect.aws, self.scope.run.findings, faults
        )
        return Resolved(conformer.keys(given, schema.properties), conformer.notes)

    def _set(self, resolved: Resolved, name: str, value: Value) -> None:
        if value is None:
            return
        if name == "external_id":
            if self.needs:
                raise ValueError("cannot be given to a resource that depends on others")
            resolved.external_id = to_shape("string", value)
        elif name not in ("deletion_policy", "replace_policy"):
            value = to_shape("map", value)
            setattr(resolved, name, {} if value is UNKNOWN else value)
        elif value is not UNKNOWN:
            policy = self._policy(name, value)
            setattr(resolved, name, policy)
            if not self.scope.template.dialect.aws:
                resolved.replace_policy = policy

    def _policy(self, name: str, marked: Value) -> str:
        dialect, schema, value = self.scope.template.dialect, self.found.schema, revealed(marked)
        known = (
            [*_POLICIES, "RetainExceptOnCreate"]
            if dialect.aws and name == "deletion_policy"
            else [*_POLICIES]
        )
        if (
            dialect.name == "hot"
            and dialect.version >= "2016-10-14"
            and value in map(str.lower, known)
        ):
            value = value.capitalize()
        if value not in known:
            raise ValueError(f"must be one of {', '.join(known)}, not {shown(marked)}")
        if value == "Snapshot" and not (schema.open or value in schema.policies):
            raise ValueError(f"cannot be Snapshot for {self.type}")
        return str(value)


def _skeleton(expression: Expression) -> Value:
    if isinstance(expression, MapOf):
        return {key: _skeleton(item) for key, item in expression.items.items()}
    if isinstance(expression, ListOf):
        return [_skeleton(item) for item in expression.items]
    return (
        expression.constant
        if isinstance(expression, Constant) and expression.constant is not ABSENT
        else UNKNOWN
    )
