"""The one model that every dialect is read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from project.documents.document import Place
from stacks.language.dialect import Dialect
from stacks.language.expressions import Expression
from stacks.language.parameters import Parameter, ParameterGroup
from stacks.language.values import Value

if TYPE_CHECKING:
    from stacks.language.scope import Scope


class Field(NamedTuple):
    """An expression with the place where it is written."""

    expression: Expression
    place: Place


@dataclass(slots=True)
class Resource:
    name: str
    type: str
    place: Place
    type_place: Place
    properties: Field
    depends_on: Sequence[str] = ()
    condition: Field | None = None
    settings: Mapping[str, Field] = field(default_factory=dict)
    """Metadata, policies and external id, under the names that Resolved has for them."""


class OutputEntry(NamedTuple):
    place: Place
    value: Field
    description: str
    condition: Field | None
    export: Field | None


class Assertion(NamedTuple):
    condition: Field | None
    test: Field
    message: str


@dataclass(slots=True)
class Body:
    conditions: dict[str, Field] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    outputs: dict[str, OutputEntry] = field(default_factory=dict)


class Mention(NamedTuple):
    """A file that a template or an environment names."""

    name: str
    place: Place
    is_template: bool
    required: bool = True
    """Without the file, nothing can be deployed."""
    guessed: bool = False
    """The name may well not be a file's."""


@dataclass(slots=True)
class Template:
    place: Place
    dialect: Dialect
    description: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    parameter_groups: list[ParameterGroup] = field(default_factory=list)
    mappings: Mapping[str, Value] = field(default_factory=dict)
    assertions: list[Assertion] = field(default_factory=list)
    body: Body = field(default_factory=Body)
    unroll: "Callable[[Scope], Body] | None" = None
    """Gives the body of a template with loops, which may run over a parameter."""
    mentions: list[Mention] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.place.document.file
