"""What a property's or an input's definition demands of a value."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from project.documents.diagnostics import LimitReached
from project.documents.document import Place
from stacks.language import constraints
from stacks.language.constraints import Constraint
from stacks.language.limits import PastLimit
from stacks.language.tosca.definitions.scalars import PRIMITIVES
from stacks.language.tosca.definitions.types import Fields, Type, Types
from stacks.language.tosca.written import Shapes, Written
from stacks.language.values import shown

_COMPARISONS: Final = {
    "equal": (operator.eq, "be"),
    "greater_than": (operator.gt, "be more than"),
    "greater_or_equal": (operator.ge, "be at least"),
    "less_than": (operator.lt, "be less than"),
    "less_or_equal": (operator.le, "be at most"),
}
_LENGTHS: Final = ("length", "min_length", "max_length")
_CLAUSES: Final = (*_COMPARISONS, *_LENGTHS, "in_range", "valid_values", "pattern", "schema")


@dataclass(slots=True)
class Rule:
    type: Type
    primitive: str
    """Empty for a data type that has properties, or is unknown."""
    clauses: list[tuple[str, Written]]
    constraints: list[Constraint]
    entry: Fields | None


def default_of(fields: Fields) -> Written | None:
    found = fields.get("value") or fields.get("default")
    return found if found and found.value is not None else None


def is_required(fields: Fields) -> bool:
    return "type" in fields and ("required" not in fields or fields["required"].value is not False)


class Rules:
    def __init__(self, shapes: Shapes, types: Types) -> None:
        self._shapes, self._types = shapes, types
        self._known: dict[int, tuple[Fields, Rule]] = {}

    def of(self, fields: Fields) -> Rule:
        if id(fields) not in self._known:
            self._known[id(fields)] = fields, self._read(fields)
        return self._known[id(fields)][1]

    def faults(self, written: Written, fields: Fields) -> Iterator[tuple[Place, str]]:
        """Each ends the sentence "The value …". What a function gives is not known yet."""
        if written.value is None or written.is_call:
            return
        rule = self.of(fields)
        try:
            if rule.primitive:
                PRIMITIVES[rule.primitive](written.value)
            broken = [each for each in rule.constraints if not each.holds(written.value)]
        except (ValueError, TypeError) as fault:
            yield written.place, str(fault) if type(fault) is ValueError else "cannot be compared"
            return
        except PastLimit as fault:
            raise LimitReached(written.place.error(str(fault))) from None
        yield from ((written.place, each.demand) for each in broken)
        if rule.entry and rule.primitive in ("list", "map"):
            is_list = rule.primitive == "list"
            items = (
                self._shapes.sequence(written) if is_list else self._shapes.map(written).values()
            )
            for item in items:
                yield from self.faults(item, rule.entry)
        elif rule.type.properties and rule.type.complete:
            yield from self._record_faults(written, rule.type)

    def holds(self, written: Written, fields: Fields, name: str) -> bool:
        """Reports it if not."""
        faults = list(self.faults(written, fields))
        for place, demand in faults:
            self._shapes.error(place, f'"{name}": The value {demand}.')
        return not faults

    def _record_faults(self, written: Written, kind: Type) -> Iterator[tuple[Place, str]]:
        if type(written.value) is not dict:
            yield written.place, f"must be a map, as {kind.name} is"
            return
        for key, each in self._shapes.map(written).items():
            if key in kind.properties:
                yield from self.faults(each, kind.properties[key])
            else:
                hint = self._shapes.findings.suggest(key, kind.properties)
                ending = (
                    f".{hint}".removesuffix("?").removesuffix(".").replace("Did you mean", "Try")
                )
                yield each.key, f'has "{key}", which is not a property of {kind.name}{ending}'
        for key, fields in kind.properties.items():
            if key not in written.value and is_required(fields) and not default_of(fields):
                yield written.place, f'needs the property "{key}"'

    def _read(self, fields: Fields) -> Rule:
        shapes = self._shapes
        kind = self._types.find("data_types", fields["type"]) if "type" in fields else Type("")
        primitive = next((name for name in kind.lineage if name in PRIMITIVES), "")
        lists = (*kind.all("constraints"), fields.get("constraints"))
        clauses = [pair for each in lists for pair in shapes.pairs(each)]
        made = []
        for word, argument in clauses:
            if word not in _CLAUSES:
                shapes.unknown(argument.key, word, "a constraint", _CLAUSES)
            elif word == "schema":
                shapes.warn(argument.key, "A schema constraint is not checked.")
            elif kind.complete:
                make = partial(self._constraint, word, argument.value, primitive)
                made += shapes.constraint(argument.place, make, None)
        entries = [*kind.all("entry_schema"), *filter(None, [fields.get("entry_schema")])]
        entry = self._types.fields(entries[-1], "type") if entries else None
        return Rule(kind, primitive, clauses, made, entry)

    def _constraint(self, word: str, argument: Any, primitive: str) -> Constraint:
        if word == "pattern":
            holds, demand, _ = constraints.matching(argument, self._shapes.clock, java=True)
            return Constraint(lambda value: holds(str(value)), demand)
        if word in _LENGTHS:
            low, high = (None if word == other else argument for other in _LENGTHS[:0:-1])
            return constraints.of_length(low, high)
        try:
            return _compared(word, argument, primitive)
        except ValueError as fault:
            raise ValueError(f"The value of {word} {fault}.") from None


def _compared(word: str, argument: Any, primitive: str) -> Constraint:
    read: Callable[[Any], Any] = PRIMITIVES[primitive or "any"]
    if word in _COMPARISONS:
        (compare, words), bound = _COMPARISONS[word], read(argument)
        return Constraint(lambda value: compare(read(value), bound), f"must {words} {argument}")
    if word == "valid_values":
        listed = ", ".join(map(shown, PRIMITIVES["list"](argument)[:20]))
        if primitive == "list" and not any(type(each) is list for each in argument):
            each_item = Constraint(argument.__contains__, f"must be one of {listed}")
            return constraints.for_each_item(each_item)
        allowed = list(map(read, argument))
        return Constraint(lambda value: read(value) in allowed, f"must be one of {listed}")
    if type(argument) is not list or len(argument) != 2:
        raise ValueError("must be a list of two bounds")
    bound_of = PRIMITIVES["integer"] if primitive == "range" else read
    low, high = (None if each == "UNBOUNDED" else bound_of(each) for each in argument)

    def holds(value: Any) -> bool:
        ends = read(value) if primitive == "range" else [read(value)]
        return all((low is None or low <= end) and (high is None or end <= high) for end in ends)

    return Constraint(holds, f"must be from {argument[0]} to {argument[1]}")
