"""A stack's tags and capabilities, which are kept only to be told back."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable

from project.errors import Refused
from project.jobs.models import Job, Status
from stacks.cloudformation.caller import Fields
from stacks.cloudformation.models import Options
from stacks.models import Stack


def in_force(stacks: Iterable[Stack]) -> dict[uuid.UUID, Fields]:
    rows = Options.objects.filter(stack__in=[stack.id for stack in stacks]).order_by("id")
    rows = rows.exclude(update__status__in=(Status.FAILED, Status.CANCELLED))
    return defaultdict(lambda: {"Tags": []}, rows.values_list("stack", "fields"))


def asked_for(given: Fields, before: Fields) -> Fields:
    tags = (before | given)["Tags"]
    refuse_repeats("tag", (tag["Key"] for tag in tags))
    return {
        "Tags": sorted(tags, key=lambda tag: tag["Key"]),
        "Capabilities": given.get("Capabilities") or None,
    }


def refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Refused(f'The {what} "{name}" is given more than once.')


def record(job: Job, fields: Fields) -> None:
    """A stack keeps what it was created with even if that failed."""
    request = job.payload
    Options.objects.create(
        stack_id=request["stack_id"],
        update=job if request["version"] else None,
        fields=fields | {"DisableRollback": not request["rollback_on_failure"]},
    )
