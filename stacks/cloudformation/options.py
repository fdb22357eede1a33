"""What calls say of a stack beside its template: its tags, and what is only to be told back."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from project.errors import Refused
from project.jobs.models import Job, Status
from stacks.cloudformation.caller import Fields
from stacks.cloudformation.models import Options
from stacks.models import Stack


def in_force(stacks: Iterable[Stack]) -> dict[uuid.UUID, Fields]:
    rows = Options.objects.filter(stack__in=[stack.id for stack in stacks]).order_by("id")
    rows = rows.exclude(update__status__in=(Status.FAILED, Status.CANCELLED))
    return defaultdict(dict, rows.values_list("stack", "fields"))


def tags_in(given: Fields, stack: Stack) -> dict[str, str]:
    """A call that names none leaves the stack those that it has."""
    if "Tags" not in given:
        return tags_of(stack)
    refuse_repeats("tag", (tag["Key"] for tag in given["Tags"]))
    return {tag["Key"]: tag["Value"] for tag in given["Tags"]}


def tags_of(stack: Stack) -> dict[str, str]:
    return stack.revision.tags if stack.revision else {}


def tag_list(tags: Mapping[str, str]) -> list[Fields]:
    return [{"Key": key, "Value": value} for key, value in sorted(tags.items())]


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
