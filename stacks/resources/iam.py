"""What IAM's types have in common."""

import json
import re
from collections import Counter
from typing import Any, Final

from stacks.language.schema import Property
from stacks.language.values import LATER
from stacks.resources.base import Instance, Invalid
from stacks.resources.declare import records, text, texts
from stacks.resources.tags import AWS_TAGS, aws_tags

PATH: Final = "Where it is filed, such as /web/."
ARN: Final = "Its ARN. Away from AWS, one in the account 000000000000."
DOCUMENT: Final = Property("any", "A policy, as a map or as JSON text.", required=True)
GRANTS: Final = {
    "Policies": records(
        "Policies of its own.", {"PolicyName": text(required=True), "PolicyDocument": DOCUMENT}
    ),
    "ManagedPolicyArns": texts("Policies that exist."),
    "PermissionsBoundary": text("The ARN of a policy that limits all the others."),
    "Tags": AWS_TAGS,
}
SOURCES: Final = {
    "path": "Path",
    "policies": "Policies",
    "managed_policies": "ManagedPolicyArns",
    "boundary": "PermissionsBoundary",
    "tags": "Tags",
}


def document(source: str, given: Any) -> str:
    if given == LATER:
        return LATER
    try:
        policy = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        policy = None
    if not isinstance(policy, dict):
        raise Invalid(source, "A policy is a map, or JSON text that holds one.")
    return json.dumps(policy, sort_keys=True)


def place_of(it: Instance) -> dict[str, Any]:
    """The fields `name` and `path`."""
    source = it.type.sources["name"]
    name, path = it.properties.get(source) or it.name, it.properties.get("Path") or "/"
    if name != LATER and not re.fullmatch(r"[\w+=,.@-]+", name, re.ASCII):
        raise Invalid(source, f"{source} may have only letters, digits and _+=,.@-")
    if path != LATER and not (path.startswith("/") and path.endswith("/")):
        raise Invalid("Path", "A Path starts and ends with /.")
    return {"name": name, "path": path}


def grants_of(it: Instance) -> dict[str, Any]:
    """The fields for the properties in GRANTS."""
    given = it.properties
    names = Counter(each["PolicyName"] for each in given.get("Policies", ()))
    for name in (name for name, count in names.items() if count > 1 and name != LATER):
        raise Invalid("Policies", f'Two policies are called "{name}".')
    return {
        "policies": {
            each["PolicyName"]: document("Policies", each["PolicyDocument"])
            for each in given.get("Policies", ())
        },
        "managed_policies": tuple(dict.fromkeys(given.get("ManagedPolicyArns", ()))),
        "boundary": given.get("PermissionsBoundary") or None,
        "tags": aws_tags(it),
    }


def name_of(it: Instance) -> str:
    return str(it.main.spec.get("name", it.main.id))


def arn_of(it: Instance, sort: str) -> str:
    made_up = f"arn:aws:iam::000000000000:{sort}{it.main.spec.get('path', '/')}{name_of(it)}"
    return it.main.facts.get("arn", made_up)
