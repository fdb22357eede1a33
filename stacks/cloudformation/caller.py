"""Who is calling, and the stacks that they see: a key's provider is what a region is on AWS."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from django.db.models import Q, QuerySet

from nodes.models import Provider
from project.api.paging import Paging
from project.errors import Refused
from project.networks.access import Access
from stacks.cloudformation.models import ChangeSet
from stacks.inputs import context_for
from stacks.models import Stack, StackQuerySet

IN_REVIEW = "REVIEW_IN_PROGRESS"
PAGE = 100

Fields: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Caller:
    access: Access
    provider: Provider

    @property
    def stacks(self) -> StackQuerySet:
        return Stack.objects.all().filter(network=self.access.network, provider=self.provider)

    @property
    def change_sets(self) -> QuerySet[ChangeSet]:
        return ChangeSet.objects.filter(provider=self.provider)

    def arn(self, name: str, own_id: uuid.UUID, sort: str = "stack") -> str:
        """For a stack, what `AWS::StackId` gives."""
        context = context_for(self.provider, name, own_id, None)
        return (
            f"arn:aws:cloudformation:{context.region}:{context.account_id}:{sort}/{name}/{own_id}"
        )

    def identity(self, stack: Stack) -> Fields:
        return {"StackId": self.arn(stack.name, stack.id), "StackName": stack.name}

    def find(self, name: str) -> Stack | None:
        """By name, a live stack. By ARN, a deleted one too. One in review is not a stored row."""
        if stack_id := id_in(name):
            stacks, same = self.stacks.filter(id=stack_id), Q(stack_id=stack_id)
        else:
            stacks, same = self.stacks.live().filter(name=name), Q(stack_name=name)
        if stack := stacks.first():
            return stack
        if first := self.change_sets.filter(same, stack_version=0, execution=None).first():
            at = {"created_at": first.created_at, "updated_at": first.created_at}
            return Stack(id=first.stack_id, name=first.stack_name, status=IN_REVIEW, **at)
        return None

    def stack(self, name: str) -> Stack:
        if stack := self.find(name):
            return stack
        raise Refused(f"Stack with id {name} does not exist")  # The AWS CLI looks for these words.


Handler: TypeAlias = Callable[[Caller, Fields], Fields]


class Calls(dict[str, tuple[Handler, frozenset[str]]]):
    """By action: its handler, and the parameters that this honours. Any other is refused."""

    def __call__(self, action: str, *honoured: str) -> Callable[[Handler], None]:
        return lambda handler: self.update({action: (handler, frozenset(honoured))})


def id_in(arn: str) -> uuid.UUID | None:
    try:
        return uuid.UUID(arn.rpartition("/")[2]) if arn.startswith("arn:") else None
    except ValueError:
        return None


def paged(
    rows: QuerySet[Any] | Sequence[Any], given: Fields, key: Callable[[Any], str] = str
) -> tuple[list[Any], Fields]:
    """A page starts after a key, so a script that deletes as it lists misses nothing."""
    paging = Paging(limit=PAGE, after=given.get("NextToken", ""))
    try:
        page = paging.among(rows, key) if isinstance(rows, Sequence) else paging.rows(rows)
    except Refused:
        raise Refused("The NextToken is not one that this call gave.") from None
    return page["items"], {"NextToken": page["next"]}
