"""What all scopes of one walk share: the files, the types, the findings and the budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, NamedTuple

from project.documents.diagnostics import Diagnostic, Findings, LimitReached, nearest
from project.documents.document import Place
from project.documents.uploads import locate
from stacks.language import limits
from stacks.language.composites import COMPOSITES
from stacks.language.library import Library, absence
from stacks.language.mentions import names_a_file
from stacks.language.query_text import QueryText
from stacks.language.real_types import real_families, real_types
from stacks.language.registry import Registry, Target
from stacks.language.schema import Property, Schema
from stacks.language.template import Body, Mention, Resource, Template
from stacks.language.values import Value

if TYPE_CHECKING:
    from stacks.language.definition import Definition, Resolved
    from stacks.language.scope import Output, Scope

_ANYTHING: Final = Schema("", open=True)


class Found(NamedTuple):
    """What a resource's type turned out to be."""

    name: str
    schema: Schema = _ANYTHING
    """Open when the type cannot be used, so that nothing else is reported about it."""
    template: Template | None = None
    entry: str = ""
    usable: bool = False


@dataclass(slots=True)
class Run:
    library: Library
    schemas: Mapping[str, Schema]
    expand: Callable[["Definition", "Resolved"], "Scope | None"]
    checking: bool = False
    """Faults are gathered and the walk goes on."""
    only_defaults: bool = False
    """A rule that is broken is then only a warning."""
    findings: Findings = field(default_factory=Findings)
    imports: set[str] = field(default_factory=set)
    nested_exports: list["Output"] = field(default_factory=list)
    late_templates: dict[tuple[str, bytes], Template] = field(default_factory=dict)
    """Those that only a computed URL or text names."""
    late_query_text: QueryText = field(default_factory=QueryText)
    on_secret: Callable[[Value], None] = lambda _: None
    """Is given each argument that holds a secret, which the result may show as part of a text."""
    resources: int = 0
    declarations: int = 0
    values: int = 0
    characters: int = 0
    yaql_seconds: float = 0
    _found: dict[Target, Found] = field(default_factory=dict)
    _nearest: dict[str, str | None] = field(default_factory=dict)

    def make_room(self, count: int, place: Place) -> None:
        limits.check_resources(self.resources + count, place)

    def admit(self, body: Body, parameters: int, place: Place) -> None:
        """Counts one more use of a template."""
        self.make_room(len(body.resources), place)
        self.resources += len(body.resources)
        self.declarations += parameters + len(body.conditions) + len(body.outputs)
        if self.declarations > limits.DECLARATIONS:
            raise LimitReached(place.error(limits.TOO_MANY_DECLARATIONS))

    def measure(self, value: Value, place: Place, *, kept: bool) -> limits.Survey:
        try:
            found = limits.survey(value)
        except limits.PastLimit as fault:
            raise LimitReached(place.error(str(fault))) from None
        self.values += found.values
        self.characters += found.memory if kept else found.characters // 10
        self.afford(0, 0, place)
        return found

    def afford(self, values: int, characters: int, place: Place) -> None:
        if (
            self.values + values > limits.TOTAL_VALUES
            or self.characters + characters > limits.TOTAL_CHARACTERS
        ):
            raise LimitReached(place.error(limits.TOO_MUCH))

    def find_type(self, resource: Resource, registry: Registry) -> Found:
        name = resource.type
        key = (
            locate(name, resource.type_place.document.file)
            if "::" not in name or names_a_file(name)
            else None
        )
        target = Target(name)
        if registry.types or registry.resources or name not in self.schemas:
            target = registry.resolve(name, resource.name, self._exists)
        if key and target.name == name and (names_a_file(name) or key in self.library.templates):
            target = Target(key, is_file=True)
        if target not in self._found:
            self._found[target] = self._look_up(target)
        return self._found[target]

    def type_fault(self, found: Found, place: Place) -> Diagnostic | None:
        """Why a type cannot be used. None if its file's own findings say so."""
        name = found.name
        if not name or name in self.library.templates or name in self.library.missing:
            return None
        if names_a_file(name):
            return absence(Mention(name, place, is_template=True), locate(name))
        if name in real_types() or name.startswith("Custom::"):
            return place.unsupported(f"The type {name} is not supported.")
        near = self._nearest_type(name)
        hint = f' Did you mean "{near}"?' if near and near != name else ""
        # Another vendor's type, such as AWSQS::EKS::Cluster, may be spelled like one of these.
        misspelled = hint and _vendor(name) == _vendor(near or "")
        if misspelled or "::" not in name or name.rpartition("::")[0] in real_families():
            return place.error(f'"{name}" is not a type.{hint}')
        return place.unsupported(
            f"The type {name} is not known here, and no resource_registry maps it.{hint}"
        )

    def _nearest_type(self, name: str) -> str | None:
        if name not in self._nearest and len(self._nearest) < 50:
            registered = self.library.environment.registry.types
            self._nearest[name] = nearest(
                name, sorted({*self.schemas, *registered, *real_types()}), 0.87
            )
        return self._nearest.get(name)

    def _exists(self, name: str) -> bool:
        return name in self.schemas or name in COMPOSITES or name in real_types()

    def _look_up(self, target: Target) -> Found:
        name = target.name
        if not target.is_file:
            schema = COMPOSITES.get(name) or self.schemas.get(name)
            return Found(name, schema, usable=True) if schema else Found(name)
        template = self.library.templates.get(name)
        if template is None:
            return Found(name)
        schema = Schema(
            template.description,
            {
                key: Property("any", required=each.required)
                for key, each in template.parameters.items()
            },
            {key: output.description for key, output in template.body.outputs.items()},
        )
        return Found(name, schema, template, target.entry, usable=True)


def _vendor(type_name: str) -> str:
    return type_name.partition(":")[0].casefold()
