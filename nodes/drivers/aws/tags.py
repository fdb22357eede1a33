"""The tags in which Stackyard keeps what AWS has no field for, apart from a template's own."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from nodes.drivers.aws.api import Item
from nodes.drivers.contract import Objection

PREFIX = "stackyard:"
RESERVED = ("aws:", PREFIX)
MARKER = f"{PREFIX}marker"
PROVIDER = f"{PREFIX}provider"
OWNER = f"{PREFIX}owner"
USER = f"{PREFIX}user"
"""The login user of a server, or of an image that was made of one."""
LINK = f"{PREFIX}link:"
"""On somebody else's thing, before the digest of a link's id: the owner of that link."""
UNFINISHED = f"{PREFIX}unfinished"
"""On a thing that takes several calls to make, until the last one."""
NAMED = f"{PREFIX}named"
"""The tag `Name` is the spec's name, and not one of its tags."""
MOST_TAGS, LONGEST_KEY, LONGEST_VALUE = 40, 128, 256


def tags_of(item: Item) -> dict[str, str]:
    return {tag["Key"]: tag.get("Value", "") for tag in item.get("Tags") or item.get("TagSet", ())}


def listed(tags: Mapping[str, str]) -> list[Item]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def specified(resource_type: str, tags: Mapping[str, str]) -> list[Item]:
    return [{"ResourceType": resource_type, "Tags": listed(tags)}] if tags else []


def ordinary(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in tags.items() if not key.startswith(RESERVED)}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def faults(tags: Mapping[str, str]) -> Iterator[Objection]:
    if len(tags) > MOST_TAGS:
        yield Objection("tags", f"On AWS a thing has room for {MOST_TAGS} tags of its own.")
    for key, value in tags.items():
        if key.lower().startswith(RESERVED):
            yield Objection("tags", f'The tag "{key}" has a prefix that is reserved on AWS.')
        elif len(key) > LONGEST_KEY or len(value) > LONGEST_VALUE:
            limits = f"{LONGEST_KEY} characters for a key and {LONGEST_VALUE} for a value"
            yield Objection("tags", f'The tag "{key[:40]}" is too long. AWS allows {limits}.')
