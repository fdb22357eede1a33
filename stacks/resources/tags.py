"""Each dialect's labels, as the tags of a spec."""

import json
from collections.abc import Mapping
from typing import Any, Final

from stacks.resources.base import Instance
from stacks.resources.declare import records, text

AWS_TAGS: Final = records(
    "Labels, each with a `Key` and a `Value`.",
    {"Key": text(required=True), "Value": text(required=True)},
)


def aws_tags(it: Instance) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in it.properties.get("Tags", ())}


def aws_name(it: Instance) -> str:
    return aws_tags(it).get("Name") or it.name


def neutron_tags(it: Instance) -> dict[str, str]:
    """Neutron's are single words, so each is a key with an empty value."""
    return dict.fromkeys(it.properties.get("tags", ()), "")


def heat_tags(it: Instance) -> dict[str, str]:
    metadata: Mapping[Any, Any] = it.properties.get("metadata", {})
    return {
        str(key): value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for key, value in metadata.items()
    }
