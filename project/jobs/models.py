import uuid
from functools import cached_property
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from project.networks.models import Network
from project.vault import EncryptedField


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
QUEUES = ("jobs", "plans")


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(status__in=ACTIVE)

    def unheld(self) -> Self:
        return self.active().filter(models.Q(lease=None) | models.Q(lease_until__lt=Now()))

    def due(self) -> Self:
        return self.unheld().filter(wake_at__lte=Now())


class Job(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    network = models.ForeignKey(Network, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    title = models.CharField(max_length=300)
    actor = models.CharField(max_length=150)
    queue = models.CharField(max_length=10, default="jobs")
    routine = models.BooleanField(default=False, help_text="Left out of lists, and pruned early.")
    subject = models.CharField(max_length=100, blank=True, db_index=True)
    holds_subject = models.BooleanField(default=False)

    result = EncryptedField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    steps_done = models.PositiveIntegerField(default=0)
    steps_total = models.PositiveIntegerField(default=0)

    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    wake_at = models.DateTimeField(help_text="When to ring, if nobody holds the job by then.")
    nudges = models.PositiveIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)
    pruned = models.BooleanField(default=False, help_text="Its events and output were removed.")

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    pages: ClassVar[dict[str, str]] = {}
    """The URL's name, for each kind of job that has a page of its own."""

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["finished_at"], condition=models.Q(pruned=False), name="unpruned"),
            models.Index(fields=["network", "-created_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["subject"], condition=models.Q(holds_subject=True), name="one_job_a_subject"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse(self.pages.get(self.kind, "job"), args=[self.network.name, self.id])

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @cached_property
    def payload(self) -> Any:
        return self.stored_payload.value


class Payload(models.Model):
    """What a job was asked to do. It may hold whole files, so it is kept out of the job's row,
    which every commit writes and every look reads."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="stored_payload")
    value = EncryptedField()

    def __str__(self) -> str:
        return f"payload of {self.job}"


class Step(models.Model):
    """A unit of a job that took time or failed. One that ends at once leaves only its event."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    name = models.TextField()
    after = models.TextField(blank=True, help_text="The step that it waited for longest.")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    error = models.TextField(blank=True)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Level(models.TextChoices):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    OUTPUT = "output"  # Lines that a node printed.


class Event(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="events")
    at = models.DateTimeField()
    level = models.CharField(max_length=10, choices=Level, default=Level.INFO)
    about = models.TextField()
    status = models.CharField(max_length=50, blank=True)
    message = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return " ".join(filter(None, (self.about, self.status, self.message)))


class Worker(models.Model):
    """A worker's pulse on one queue, by which a command knows whether to run its job itself."""

    name = models.CharField(primary_key=True, max_length=300)
    queue = models.CharField(max_length=10, default="jobs")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
