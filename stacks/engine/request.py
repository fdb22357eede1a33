"""What somebody asked to be done to a stack. It is the payload of a plan or a deploy."""

import uuid
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from stacks.models import Stack


class Request(BaseModel):
    action: Literal["deploy", "rollback", "delete"] = "deploy"
    name: str
    stack_id: uuid.UUID
    """Of a new stack too, so that its plan and its deploy see the same."""
    provider_id: uuid.UUID
    version: int = 0
    """The stack's, when this was asked."""

    bundle_id: uuid.UUID | None = None
    """None stands for the empty template."""
    parameters: dict[str, Any] = {}
    keep_parameters: bool = False
    """A parameter that is not given keeps the value that it was last given."""
    tags: dict[str, str] | None = None
    """For all of the stack's things. With None, the stack keeps those that it has."""
    renames: list[tuple[str, str]] = []
    """Old and new paths of resources that are still the same, in order."""
    undoes: list[tuple[str, str]] = []
    """Renames that going back to an earlier revision undoes, where they still apply."""
    revisits: bool = False
    """It deploys one of the stack's own revisions again."""
    note: str = ""
    sizes: dict[str, int] = {}
    """New sizes for scaling groups, by path."""
    unattended: bool = False
    """A program asked for the sizes, so no thing may be replaced."""

    leave: list[str] = []
    """Resources that are to stay behind at the provider."""
    allow_data_loss: bool = False
    shown_losses: list[str] | None = None
    """With a plan that was shown, the consent is for these resources alone."""
    fresh_since: datetime | None = None
    """When the deploy began that a delete cuts short. What that made holds nobody's data yet."""
    rollback_on_failure: bool = False
    approved: str = ""
    """The digest of the plan that was shown. Any other plan is then refused."""
    status_before: str = ""

    @property
    def words(self) -> str:
        return "scale" if self.sizes else self.action.replace("rollback", "roll back")

    def verb(self, stack: Stack) -> str:
        """The first part of the stack's statuses while this is done, and after."""
        if self.action == "delete":
            return "DELETE"
        if self.action == "rollback":
            return "UPDATE_ROLLBACK" if self.bundle_id else "ROLLBACK"
        return "UPDATE" if stack.good_revision_id else "CREATE"

    def as_payload(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
