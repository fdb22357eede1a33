"""A tiny engine for the language's tests, with types of its own."""

import json
import textwrap

from project.documents.diagnostics import Refusal
from stacks.language.bundle import Bundle
from stacks.language.check import check
from stacks.language.context import Context
from stacks.language.program import load
from stacks.language.properties import to_shape
from stacks.language.schema import Property, Schema
from stacks.language.values import revealed

VALUE_SHAPES = {
    "string": "string",
    "number": "number",
    "boolean": "boolean",
    "comma_delimited_list": "list",
    "json": "map",
}
SERVER = Schema(
    "",
    {
        "image": Property("string", required=True, names="image"),
        "size": Property("integer", default=1, minimum=1, maximum=8),
        "mode": Property("string", choices=("fast", "safe")),
        "zone": Property("string", harmless="There is one zone."),
        "gpu": Property("boolean", unsupported="There is none."),
        "pin": Property("string", secret=True),
        "tags": Property("list", item=Property("string")),
        "ports": Property(
            "list",
            item=Property(
                "map",
                keys={
                    "network": Property("string", names="network"),
                    "open": Property("boolean", default=True),
                },
            ),
        ),
    },
    {"address": ""},
    frozenset({"console"}),
)
SCHEMAS = {
    "OS::Heat::Value": Schema(
        "",
        {
            "value": Property("any", required=True),
            "type": Property("string", choices=(*VALUE_SHAPES,)),
        },
        {"value": ""},
    ),
    "OS::Heat::None": Schema("", open=True),
    "Test::Server": SERVER,
}


def program_of(template, files=None, environments=()):
    texts = {"main.yaml": template, **(files or {})}
    return load(
        Bundle("main.yaml", {key: as_bytes(text) for key, text in texts.items()}, environments),
        SCHEMAS,
    )


def as_bytes(text):
    if isinstance(text, bytes):
        return text
    return (
        textwrap.dedent(text).lstrip("\n") if isinstance(text, str) else json.dumps(text)
    ).encode()


def walk(scope, made=None):
    """Settles every resource, and gives what each resolved to, by path."""
    made = {} if made is None else made
    for definition in scope.resources.values():
        resolved = made[definition.path] = definition.resolve()
        ref = resolved.external_id or f"id-{definition.path}"
        if not definition.composite:
            definition.settle(ref, attributes_of(definition, resolved.properties))
        elif members := definition.expand(resolved, ref):
            walk(members, made)
            members.finish()
    return made


def attributes_of(definition, properties):
    if definition.type != "OS::Heat::Value":
        return {"address": "192.0.2.1"} if definition.type == "Test::Server" else {}
    try:
        to_shape(VALUE_SHAPES.get(properties.get("type"), "any"), properties["value"])
    except ValueError as fault:
        raise Refusal(definition.entry.place.error(str(fault))) from None
    return {"value": properties["value"]}  # Heat tests the type, but does not convert.


def marked_outputs(program, parameters=None, context=None):
    scope = program.start(parameters or {}, context or Context())
    walk(scope)
    return {name: output.value for name, output in scope.outputs().items()}


def outputs(template, parameters=None, files=None, environments=(), context=None):
    return revealed(marked_outputs(program_of(template, files, environments), parameters, context))


def findings(template, parameters=None, files=None, environments=()):
    program = program_of(template, files, environments)
    return [str(each) for each in check(program, parameters or {}, Context())]
