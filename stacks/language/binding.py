"""Gives a template's parameters their values."""

from collections.abc import Callable, Mapping

from project.documents.diagnostics import Findings
from project.documents.document import Place
from stacks.language.template import Template
from stacks.language.values import UNKNOWN, Value, secret_if


def bind(
    template: Template,
    given: Mapping[str, Value],
    place_of: Callable[[str], Place],
    findings: Findings,
    *,
    lenient: bool = False,
) -> dict[str, Value]:
    """Adds every fault to the findings. A parameter with a fault is UNKNOWN."""
    declared = template.parameters
    for name in given.keys() - declared.keys():
        hint = findings.suggest(name, declared)
        findings.add(place_of(name).error(f'"{name}" is not a parameter of {template.file}.{hint}'))
    values: dict[str, Value] = dict.fromkeys(declared, UNKNOWN)
    for name, parameter in declared.items():
        try:
            if given.get(name) is not None:
                values[name] = parameter.accept(given[name])
            elif not parameter.required:
                values[name] = secret_if(parameter.secret, parameter.verified(parameter.default))
            elif not lenient:
                findings.add(place_of(name).error(f'Parameter "{name}" needs a value.'))
        except ValueError as fault:
            findings.add(place_of(name).error(f'Parameter "{name}": {fault}'))
    return values
