"""The public TOSCA templates, read in place."""

import json
from argparse import ArgumentParser
from pathlib import Path

import pytest

from stacks.cli.files import Source
from stacks.cli.options import inputs

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="The corpus is not here.")
GRYCAP_TYPES = "https://raw.githubusercontent.com/grycap/tosca/main/custom_types.yaml"


def entries():
    lines = (CORPUS / "index.jsonl").read_text().splitlines() if CORPUS.is_dir() else []
    return [entry for entry in map(json.loads, lines) if entry["dialect"] == "tosca"]


def bundle_for(entry):
    parser = ArgumentParser()
    inputs(parser)
    options = [] if entry.get("entry") else ["--root", str(CORPUS / "tosca" / entry["source"])]
    if entry["source"] == "grycap+tosca":
        options += ["--map", f"{GRYCAP_TYPES}={CORPUS / 'tosca/grycap+tosca/custom_types.yaml'}"]
    file = CORPUS / (entry.get("entry") or entry["path"])
    return Source(str(file), parser.parse_args(options)).bundle()
