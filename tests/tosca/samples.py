"""Small TOSCA templates, and ways to read them."""

import textwrap

import yaml

from stacks.checking import findings
from stacks.language.program import load
from stacks.resources import SCHEMAS
from tests.fixtures.yard import bundle_of

SCRIPTS = {f"{name}.sh": "#!/bin/sh\ntrue\n" for name in "abcde"}


def tosca(topology, types=""):
    """The topology's first line is line 3 of the file."""
    body = textwrap.indent(textwrap.dedent(topology).strip("\n"), "  ")
    head = "tosca_definitions_version: tosca_simple_yaml_1_3"
    return f"{head}\ntopology_template:\n{body}\n{textwrap.dedent(types)}"


def program(text, files=None):
    return load(bundle_of(text, SCRIPTS | (files or {})), SCHEMAS)


def said(text, parameters=None, files=None):
    found = findings(program(text, files), parameters or {}, None)
    return [f"{each.position.line} {each.severity}: {each.message}" for each in found]


def translated(text, parameters=None, files=None, catalogue=None):
    return yaml.safe_load(program(text, files).translate(parameters or {}, catalogue).text)
