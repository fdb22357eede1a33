"""Flavors as files that read back the same."""

import json
from collections import Counter
from typing import Final, Literal, TypeAlias

import yaml
from django.db.models import QuerySet

from nodes.models import Flavor
from project.errors import Refused
from project.spreadsheets import written

Format: TypeAlias = Literal["yaml", "json", "csv"]
MEDIA_TYPES: Final = {
    "yaml": "application/yaml",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
}
HEADINGS: Final = {
    "id": "ID",
    "name": "Name",
    "ram": "RAM",
    "disk": "Disk",
    "ephemeral": "Ephemeral",
    "vcpus": "VCPUs",
    "is_public": "Is Public",
    "swap": "Swap",
    "rxtx_factor": "RXTX Factor",
    "properties": "Properties",
    "description": "Description",
    "networks": "Networks",
}
"""The OpenStack client's, and two more."""


def write(chosen: QuerySet[Flavor], form: Format) -> str:
    flavors = list(chosen.prefetch_related("networks"))
    for name, count in Counter(each.name for each in flavors).items():
        if count > 1:
            raise Refused(f'{count} of these are called "{name}". Export one provider at a time.')
    by_name = {each.name: each.as_json() for each in flavors}
    if form == "yaml":
        return yaml.dump(by_name, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    if form == "json":
        return json.dumps(by_name, indent=2) + "\n"
    for name, row in by_name.items():
        row.update(
            name=name, properties=repr(row["properties"]), networks=" ".join(row["networks"])
        )
    rows = ([row[field] for field in HEADINGS] for row in by_name.values())
    return written([HEADINGS.values(), *rows])
