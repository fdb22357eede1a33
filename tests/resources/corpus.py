"""The public templates beside the checkout, and what a user would fill in to deploy one."""

import json
import re
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from nodes.ssh import keys
from stacks.language.bundle import gather
from stacks.language.program import load
from stacks.resources import SCHEMAS

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="The corpus is not beside the checkout."
)

HEX = "0123456789abcdef0"
BY_NAME = {
    "cidr|location|range": ["10.0.0.0/16", "10.0.0.1/32"],
    "public_?(ssh_)?key|ssh_keys": [keys.generate().public],
    "second.*address": ["10.0.0.11"],
    "(_|^)ip$|address": ["10.0.0.10"],
    "mail": ["admin@example.com"],
    "zone|az$": ["us-east-1a"],
    "port$": ["8080"],
    "vpc": [f"vpc-{HEX}", f"pcx-{HEX}"],
    "subnet": [f"subnet-{HEX}"],
    "routetable": [f"rtb-{HEX}"],
    "securitygroup": [f"sg-{HEX}"],
    "image|ami": [f"ami-{HEX}"],
}
"""Values to try for a parameter, by a pattern of its name."""
ANY = ["example", "Example12345", "example.com", "1", "100", "123456789012", "true", "{}"]
ANY += [str(uuid.UUID(int=1))]


def rows():
    index = map(json.loads, (CORPUS / "index.jsonl").read_text().splitlines())
    return [row for row in index if row["dialect"] in ("cfn", "hot")]


def read(key):
    return (CORPUS / key).read_bytes() if (CORPUS / key).is_file() else None


def bundle_of(row):
    return gather(row["path"], list(filter(None, [row.get("heat_environment")])), read)


def parameters_for(row, bundle):
    """The index's values, and for each other that is required, the first that fits."""
    program = load(bundle, SCHEMAS)
    given = row.get("heat_parameters") or {}
    # The index only describes some values, as in "<an ssh public key>".
    described = {name for name, value in given.items() if str(value).startswith("<")}
    answered = {*given, *program.set_by_environment}
    return given | {
        name: first_fit(parameter)
        for name, parameter in program.parameters.items()
        if name in described or (parameter.required and name not in answered)
    }


def first_fit(parameter):
    likely = (v for p, each in BY_NAME.items() if re.search(p, parameter.name, re.I) for v in each)
    for value in (*parameter.choices, *likely, *ANY):
        with suppress(ValueError):
            parameter.parse(value)
            return value
    return ANY[0]
