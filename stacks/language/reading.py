"""What the readers of all dialects share: checking the shape of a file, and going on."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from project.documents.diagnostics import Findings, LimitReached
from project.documents.document import Place
from stacks.language import limits
from stacks.language.compiler import Compiler, Names
from stacks.language.constraints import Constraint
from stacks.language.context import Context, pseudo_parameters
from stacks.language.expressions import Unproven
from stacks.language.functions.table import functions_of
from stacks.language.parameters import Parameter
from stacks.language.patterns import PatternClock
from stacks.language.query_text import QueryText
from stacks.language.template import Field, Template
from stacks.language.values import kind_of


@dataclass(slots=True)
class Reader:
    findings: Findings
    clock: PatternClock = field(default_factory=PatternClock)
    query_text: QueryText = field(default_factory=QueryText)
    unproven: list[Unproven] = field(default_factory=list)
    """Those whose faults count even if they are never used."""

    def finish(self) -> None:
        """The slow checks, which wait until all the files have proved to be within the limits."""
        self.findings.add(*filter(None, (each.fault() for each in self.unproven)))

    def error(self, place: Place, message: str) -> None:
        self.findings.add(place.error(message))

    def of_kind(self, kind: type, raw: Any, place: Place) -> Any:
        """The value if it is of that kind, and otherwise an empty one. Null is no fault."""
        if type(raw) is kind:
            return raw
        if raw is not None:
            self.error(place, f"{_name(place)} must be {kind_of(kind())}, not {kind_of(raw)}.")
        return kind()

    def part(self, kind: type, parent: Mapping[str, Any], key: str, place: Place) -> Any:
        raw = parent.get(key)
        return raw if type(raw) is kind else self.of_kind(kind, raw, place / key)

    def check_keys(
        self, raw: Mapping[str, Any], known: Collection[str], place: Place, what: str
    ) -> None:
        for key in raw:
            if key not in known:
                hint = self.findings.suggest(key, known)
                self.error(place.key(key), f'"{key}" is not {what}.{hint}')

    def entries(
        self, section: Mapping[str, Any], place: Place, required: str
    ) -> Iterator[tuple[str, dict[str, Any], Place]]:
        """The maps of a section, each of which should have the required key."""
        for name, raw in section.items():
            here = place.key(name)
            yield name, self.entry(name, raw, here, required), here

    def entry(self, name: str, raw: Any, place: Place, required: str) -> dict[str, Any]:
        if type(raw) is not dict or required not in raw:
            self.error(place, f'"{name}" must be a map with the key "{required}".')
        elif raw[required] in (None, "") and required.lower() == "type":
            self.error(place / required, f'"{name}" needs a type.')
        return raw if type(raw) is dict else {}

    def texts(self, parent: Mapping[str, Any], key: str, place: Place) -> list[str]:
        """A list of names, for which one name alone may stand."""
        raw = parent.get(key)
        items = raw if isinstance(raw, list) else [] if raw is None else [raw]
        if all(type(item) is str for item in items):
            return items
        self.error(place / key, f'"{key}" must be a name or a list of names.')
        return []

    def constraint(
        self, place: Place, make: Callable[[], Constraint], description: Any
    ) -> list[Constraint]:
        try:
            return [make()._replace(description=words(description))]
        except ValueError as fault:
            self.error(place, str(fault))
        except limits.PastLimit as fault:
            raise LimitReached(place.error(str(fault))) from None
        return []

    def with_default(
        self, parameter: Parameter, raw: Any, place: Place, *, verify: bool
    ) -> Parameter:
        if raw is None:
            return parameter
        try:
            value = parameter.typed(raw)
            return replace(parameter, default=parameter.verified(value) if verify else value)
        except ValueError as fault:
            self.error(place, f'Parameter "{parameter.name}": {fault}')
            return parameter


def _name(place: Place) -> str:
    if not place.path:
        return "The file"
    return f'"{place.path[-1]}"' if isinstance(place.path[-1], str) else "This item"


def words(raw: Any) -> str:
    return "" if raw is None else str(raw).strip()


def check_count(resources: Collection[str], place: Place) -> None:
    if len(resources) > limits.RESOURCES:
        raise LimitReached(place.error(limits.TOO_MANY_RESOURCES))


def compiler_for(template: Template, reader: Reader, names: Names) -> Compiler:
    dialect = template.dialect
    names.parameters = {
        *template.parameters,
        *pseudo_parameters(Context(), hot=dialect.name == "hot"),
    }
    inner = Compiler(
        template.place,
        dialect,
        reader.findings,
        names,
        functions_of(dialect, "conditions"),
        template.mentions,
        reader.query_text,
    )
    return replace(inner, functions=functions_of(dialect, "values"), for_conditions=inner)


def read_settings(
    compiler: Compiler, raw: Mapping[str, Any], place: Place, spellings: Mapping[str, str]
) -> dict[str, Field]:
    return {
        spellings[key]: compiler.field(raw[key], place / key)
        for key in raw
        if key in spellings and raw[key] is not None
    }
