"""TOSCA in, HOT out: a pure function of the files, the inputs and what the provider offers."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass

from project.documents.diagnostics import Diagnostic, Findings
from project.documents.document import Document
from stacks.language.context import Catalogue
from stacks.language.tosca import rendering
from stacks.language.tosca.topology.service import Service
from stacks.language.tosca.translation.choices import Choices
from stacks.language.tosca.translation.draft import Whole
from stacks.language.tosca.translation.parameters import hot_value
from stacks.language.tosca.translation.sheet import Generated
from stacks.language.tosca.translation.topologies import translate_topology
from stacks.language.tosca.written import Shapes
from stacks.language.values import UNKNOWN, Value


@dataclass(frozen=True, slots=True)
class Translation:
    documents: list[Document]
    """The main template first. They belong in the folder of the TOSCA template."""
    parameters: dict[str, Value]
    """The values for the main one, with their marks."""
    nodes: dict[str, str]
    """The node template or policy that each resource of the main one comes from."""
    picks: dict[str, str]
    """The flavors and images that were picked, as `Catalogue.kept` takes them."""
    diagnostics: list[Diagnostic]
    obstacles: list[Diagnostic]
    """What keeps it from being deployed here, though it lacks nothing."""
    gaps: list[Diagnostic]
    """Where it is inexact because an input has no value."""
    can_run: bool
    sources: Mapping[str, bytes]

    @property
    def files(self) -> dict[str, str]:
        """As YAML, by file name, the main template first. They hold no secret parameter's value."""
        return {posixpath.basename(each.file): rendering.dump(each.data) for each in self.documents}

    @property
    def text(self) -> str:
        """One document, with the nested templates embedded."""
        return rendering.dump(rendering.embedded(self.documents, self.sources))


def translate(
    service: Service, choices: Choices, values: Mapping[str, Value], catalogue: Catalogue | None
) -> Translation:
    """`values` has every input and choice, if only as UNKNOWN. Raises only LimitReached."""
    whole = Whole(service, Shapes(Findings()), choices, values, catalogue)
    inputs = service.topology.inputs
    lacking = {
        name: name
        for name, each in inputs.items()
        if values[name] is UNKNOWN and not each.parameter.secret
    }
    main = translate_topology(whole, service.topology, values, lacking)
    folder, entry = posixpath.split(service.files.entry.file)
    stem = posixpath.splitext(entry)[0].strip("()")
    sheets = {f"{stem}_hot.yaml": main, **whole.nested}
    return Translation(
        [Generated(posixpath.join(folder, name), sheet) for name, sheet in sheets.items()],
        {
            name: hot_value(inputs[name], values[name])
            if name in inputs
            else values[name] or UNKNOWN
            for name in main.parameters
        },
        {name: each.owner.name for name, each in main.resources.items()},
        whole.picks,
        whole.shapes.findings.diagnostics,
        whole.obstacles,
        whole.gaps.diagnostics,
        whole.can_run,
        service.files.shelf.files,
    )
