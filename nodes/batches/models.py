import uuid

from django.db import models
from django.utils import timezone

from nodes.models import Node
from project.jobs.models import Job
from project.vault import EncryptedBytesField, EncryptedField

KIND = "batch"
Job.pages[KIND] = "batch"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNREACHABLE = "unreachable"
    TIMED_OUT = "timed_out"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"


OPEN = (Status.QUEUED, Status.RUNNING)
FAILURES = (Status.FAILED, Status.UNREACHABLE, Status.TIMED_OUT)
HELD_BACK = "The batch had reached its failure limit."


class Result(models.Model):
    """How a batch went on one node. It outlives the node."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="results")
    position = models.PositiveIntegerField()
    node_id = models.UUIDField()
    name = models.TextField()
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    exit_code = models.BigIntegerField(null=True)
    reason = models.TextField(blank=True)
    output = EncryptedField(null=True, help_text="By stream, what is kept and its whole size.")
    likeness = models.CharField(max_length=32, blank=True, help_text="Equal for equal output.")
    state = EncryptedField(null=True, help_text="The errand's notes, until it has ended.")
    started_at = models.DateTimeField(null=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"{self.name}: {self.status}"

    def printed(self, stream: str) -> tuple[str, int]:
        text, size = (self.output or {}).get(stream, ("", 0))
        return text, size

    @property
    def size(self) -> int:
        return self.printed("stdout")[1] + self.printed("stderr")[1]

    @property
    def stdout(self) -> str:
        return self.printed("stdout")[0]

    @property
    def stderr(self) -> str:
        return self.printed("stderr")[0]


class Fetched(models.Model):
    """A file that a batch downloaded from a node."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="fetched")
    node_id = models.UUIDField()
    name = models.TextField()
    data = EncryptedBytesField()

    def __str__(self) -> str:
        return self.name


class Facts(models.Model):
    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="gathered")
    values = models.JSONField()
    gathered_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"facts of {self.node}"


class Reachability(models.Model):
    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="reachability")
    reachable = models.BooleanField()
    checked_at = models.DateTimeField(default=timezone.now, db_index=True)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"reachability of {self.node}"
