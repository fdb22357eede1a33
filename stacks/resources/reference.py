"""Writes the pages of docs/reference from the tables of types, functions and drivers."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from stacks.language.composites import COMPOSITES
from stacks.language.dialect import HOT_VERSIONS
from stacks.language.functions.table import SPELLINGS, Spelling
from stacks.language.schema import Property, Schema
from stacks.resources import SCHEMAS, TYPES
from stacks.resources.provider_reference import handlers_by_driver, shortfalls, standing

_GENERATED = "`stackyard reference docs/reference` writes this page from the code."
_TYPES_INTRODUCTION = """\
Any type works in either dialect. A type that is not listed is reported as unsupported.

A change of a property marked *Replaces* makes a new resource. A change of any other is made in
place where the provider can do that, and the plan shows which it will be. A property with
*No effect* is accepted, with a note in the plan. One that is *Unsupported* stops the plan."""
_PROVIDERS_INTRODUCTION = """\
| Word | Meaning |
| --- | --- |
| real | The provider makes it. The simulator only keeps a record of it. |
| notional | The resource gets an id and a note in the plan, and nothing is made for it. |
| absent | The plan stops. |

The other [types](types.md) run in the engine, and are the same on every provider."""
_SHORTFALLS = """\
A property under *Stops the plan* does so when it asks for what this provider lacks. One under
*No effect* is then accepted with a note. A plan may also refuse a single value, and says why."""
MEASURED = "\n## Public templates\n"
"""From this heading on, a page holds measurements, and is kept when the rest is written anew."""
_USES = {"values": "values", "conditions": "conditions", "both": "values, conditions"}


def pages() -> dict[str, str]:
    """Each page's text, by its file name."""
    blocks = {"types.md": _types(), "functions.md": _functions(), "providers.md": _providers()}
    return {name: "\n\n".join(each) + "\n" for name, each in blocks.items()}


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def _code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name if isinstance(name, str) else json.dumps(name)}`" for name in names)


def _types() -> Iterator[str]:
    schemas = sorted({**SCHEMAS, **COMPOSITES}.items())
    yield from ("# Resource types", _GENERATED, _TYPES_INTRODUCTION)
    yield "\n".join(f"- [{name}](#{name.replace(':', '').lower()})" for name, _ in schemas)
    for name, schema in schemas:
        yield f"## {name}"
        yield from _type(schema)


def _type(schema: Schema) -> Iterator[str]:
    yield schema.help
    if "Snapshot" in schema.policies:
        yield "It allows the deletion policy `Snapshot`."
    if schema.properties:
        yield _table(("Property", "Type", "Meaning"), _properties(schema.properties))
    if schema.attributes:
        rows = ((f"`{name}`", meaning) for name, meaning in schema.attributes.items())
        yield _table(("Attribute", "Value"), rows)
    if schema.unsupported_attributes:
        yield f"Unsupported attributes: {_code(sorted(schema.unsupported_attributes))}."


def _properties(properties: Mapping[str, Property], within: str = "") -> Iterator[Sequence[str]]:
    for name, each in properties.items():
        yield f"`{within}{name}`", each.shape, " ".join(filter(None, _remarks(each)))
        if each.keys:
            yield from _properties(each.keys, f"{within}{name}.")
        elif each.item and each.item.keys:
            yield from _properties(each.item.keys, f"{within}{name}[].")


def _remarks(each: Property) -> Iterator[str]:
    yield each.help
    remarks = {
        "*Required.*": each.required,
        f"One of {_code(each.choices)}.": each.choices,
        f"At least {each.minimum}.": each.minimum is not None,
        f"At most {each.maximum}.": each.maximum is not None,
        f"Default: {_code([each.default])}.": each.default is not None,
        "*Replaces.*": each.replaces,
        f"*No effect.* {each.harmless}": each.harmless,
        f"*Unsupported.* {each.unsupported}": each.unsupported,
    }
    yield from (words for words, applies in remarks.items() if applies)


def _providers() -> Iterator[str]:
    drivers = handlers_by_driver()
    yield from ("# Types by provider", _GENERATED, _PROVIDERS_INTRODUCTION)
    rows = (
        (f"`{name}`", *(standing(each.kind, handlers) for handlers in drivers.values()))
        for name, each in TYPES.items()
        if each.kind
    )
    yield _table(("Type", *drivers), rows)
    yield from ("## What differs", _SHORTFALLS)
    for label, handlers in drivers.items():
        found = [(f"`{n}`", _code(a), _code(b), note) for n, a, b, note in shortfalls(handlers)]
        if found:
            yield f"### {label}"
            yield _table(("Type", "Stops the plan", "No effect", "Note"), found)


def _functions() -> Iterator[str]:
    yield from ("# Functions", _GENERATED, "## CloudFormation")
    yield _spellings(each for each in SPELLINGS if each.aws)
    yield "## HOT"
    yield "A row holds from one `heat_template_version`, until another if it names one."
    rows = ((*_row(each), _versions(each)) for each in SPELLINGS if each.since)
    yield _table(("Function", "Gives", "Allowed in", "Versions"), rows)
    yield "## Heat's early CloudFormation"
    yield "For templates with `HeatTemplateFormatVersion`."
    yield _spellings(each for each in SPELLINGS if each.heat_cfn)


def _spellings(spellings: Iterable[Spelling]) -> str:
    return _table(("Function", "Gives", "Allowed in"), map(_row, spellings))


def _row(spelling: Spelling) -> Sequence[str]:
    return f"`{spelling.name}`", spelling.help, _USES[spelling.use]


def _versions(spelling: Spelling) -> str:
    removed = spelling.before in HOT_VERSIONS
    return f"from {spelling.since}" + (f", before {spelling.before}" if removed else "")
