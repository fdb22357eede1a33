import io
import uuid
import zipfile
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from django.db import models
from django.urls import reverse

from nodes.models import Node, Provider
from project.jobs.masking import Masker
from project.jobs.models import Job, JobQuerySet
from project.networks.models import Network
from project.vault import EncryptedBytesField, EncryptedField
from stacks.sealed import ValuesField

if TYPE_CHECKING:
    from stacks.language.bundle import Bundle

DELETED = "DELETE_COMPLETE"


class StoredBundle(models.Model):
    """A bundle in the database. It never changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    network = models.ForeignKey(Network, models.CASCADE, related_name="bundles")
    # File names may be URLs, and those may carry a credential.
    index = EncryptedField()
    archive = EncryptedBytesField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def store(cls, network: Network, bundle: "Bundle") -> Self:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for number, content in enumerate(bundle.files.values()):
                archive.writestr(str(number), content)
        index = {
            "entry": bundle.entry,
            "environments": bundle.environments,
            "files": [*bundle.files],
        }
        return cls.objects.create(network=network, index=index, archive=buffer.getvalue())

    def open(self) -> "Bundle":
        from stacks.language.bundle import Bundle  # Most commands start without the language.

        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            files = {name: archive.read(str(n)) for n, name in enumerate(self.index["files"])}
        return Bundle(self.index["entry"], files, tuple(self.index["environments"]))


def protect_unless_deleted(collector: Any, field: Any, stacks: Any, db: str) -> None:
    """A deleted stack is only history, and goes with its provider or network."""
    live = any(stack.status != DELETED for stack in stacks)
    (models.PROTECT if live else models.CASCADE)(collector, field, stacks, db)


class StackQuerySet(models.QuerySet["Stack"]):
    def live(self) -> Self:
        return self.exclude(status=DELETED)


class Stack(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    network = models.ForeignKey(Network, protect_unless_deleted, related_name="stacks")
    provider = models.ForeignKey(Provider, protect_unless_deleted, related_name="stacks")
    name = models.CharField(max_length=128)
    status = models.CharField(max_length=50)
    reason = models.TextField(blank=True, help_text="The first cause of a failure.")
    version = models.PositiveIntegerField(default=0, help_text="Counts changes, to date a plan.")
    revision = models.ForeignKey(
        "Revision", models.SET_NULL, null=True, related_name="+", help_text="The last one tried."
    )
    good_revision = models.ForeignKey(
        "Revision", models.SET_NULL, null=True, related_name="+", help_text="Where a rollback goes."
    )
    succeeded_at = models.DateTimeField(
        null=True, help_text="When a deploy last built all it was to."
    )
    outputs = ValuesField(default=dict, help_text="By name: value, description, export and error.")
    protected = models.BooleanField(default=False)

    drift = EncryptedField(default=list, help_text="What the last check found.")
    drifted = models.BooleanField(default=False)
    drift_checked_at = models.DateTimeField(null=True)
    drift_every = models.DurationField(null=True)
    drift_due_at = models.DateTimeField(null=True, db_index=True)

    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = StackQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["network", "name"],
                condition=~models.Q(status=DELETED),
                name="one_live_stack_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("stack", args=[self.network.name, self.name])

    @property
    def key(self) -> str:
        """The subject of its jobs, and the owner of its assets and nodes."""
        return f"stack:{self.id}"

    @property
    def drift_key(self) -> str:
        """The subject of its drift checks."""
        return f"drift:{self.id}"

    @property
    def jobs(self) -> JobQuerySet:
        return Job.objects.filter(subject=self.key)

    @property
    def has_pruned_events(self) -> bool:
        return self.jobs.filter(pruned=True).exists()

    @property
    def nodes(self) -> models.QuerySet[Node]:
        return Node.objects.filter(owner=self.key)

    @property
    def protection_message(self) -> str:
        return f"The stack {self} is protected from deletion. An admin can lift that."

    @cached_property
    def is_tosca(self) -> bool:
        return self.revisions.filter(id=self.revision_id or 0, dialect="tosca").exists()

    @property
    def in_progress(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def failed(self) -> bool:
        return self.status.endswith("_FAILED")


class Revision(models.Model):
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    bundle = models.ForeignKey(StoredBundle, models.RESTRICT, related_name="revisions")
    given = EncryptedField(help_text="The parameters as they were given.")
    parameters = ValuesField(help_text="Every parameter's value.")
    tags = models.JSONField(default=dict, help_text="For every thing that takes tags.")
    renames = models.JSONField(default=list, help_text="Old and new resource paths, in order.")
    dialect = models.CharField(max_length=10, default="hot")
    picks = models.JSONField(
        default=dict, help_text="The flavors and images picked for TOSCA nodes, up to this one."
    )
    description = EncryptedField(default=str)
    succeeded = models.BooleanField(default=False)
    note = models.CharField(max_length=200, blank=True)
    actor = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["stack", "number"], name="one_revision")]

    def __str__(self) -> str:
        return f"revision {self.number}"

    @cached_property
    def marked_parameters(self) -> dict[str, Any]:
        """For showing them: one that holds a URL's credentials is marked as secret too."""
        values: dict[str, Any] = self.parameters
        if "://" not in str(values):
            return values
        from stacks.engine.secrecy import learn_urls, marked_again  # It imports these models.

        index = StoredBundle.objects.values_list("index", flat=True).get(id=self.bundle_id)
        learn_urls(mask := Masker(), index["files"], values)
        return {name: marked_again(value, mask) for name, value in values.items()}


class Resource(models.Model):
    """One entry of a template. `stacks.engine.records` says what its versions are."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="resources")
    path = models.TextField()
    type = models.TextField()
    status = models.CharField(max_length=50)
    reason = models.TextField(blank=True)
    physical_id = models.TextField(blank=True)
    versions = ValuesField(default=list)

    class Meta:
        ordering = ["path"]

    def __str__(self) -> str:
        return self.path


class Export(models.Model):
    network = models.ForeignKey(Network, models.CASCADE, related_name="exports")
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="exports")
    name = models.TextField()
    value = ValuesField(null=True)
    importers = models.ManyToManyField(Stack, related_name="imports")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_export_name")]

    def __str__(self) -> str:
        return self.name


class SignalHandle(models.Model):
    """Where signals for a wait condition arrive. Its id is that of the handle's version."""

    id = models.UUIDField(primary_key=True)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="signal_handles")
    path = models.TextField()
    token_digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return self.path


class Signal(models.Model):
    handle = models.ForeignKey(SignalHandle, models.CASCADE, related_name="signals")
    body = EncryptedField(help_text="Its id, success, reason and data.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"signal for {self.handle}"
