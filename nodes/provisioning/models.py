from django.db import models
from django.utils import timezone

from nodes.groups.models import Group
from nodes.models import Asset, Node, Provider
from project.jobs.models import Job, Status
from project.networks.models import Network
from project.vault import EncryptedBytesField, EncryptedField

ADD = "add-node"
"""The kind of job, which ends in a batch and has a batch's page."""
Job.pages[ADD] = "batch"


class Made(models.Model):
    """A node that was made from a recipe. It holds the name for as long as the asset lasts."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="made")
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="+")
    name = models.CharField(max_length=63)
    recipe = EncryptedField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["provider", "name"], name="one_made_name")]

    def __str__(self) -> str:
        return self.name


class BootstrapScript(models.Model):
    network = models.OneToOneField(Network, models.CASCADE, primary_key=True, related_name="+")
    text = EncryptedField()

    def __str__(self) -> str:
        return f"bootstrap script of {self.network}"

    @classmethod
    def of(cls, network: Network) -> str:
        return str(cls.objects.filter(network=network).values_list("text", flat=True).first() or "")


class Source(models.Model):
    """Files to seed nodes with: an upload, or with a `url`, a git repository at a revision."""

    PROJECT = "project"
    IDENTITIES = "identities"

    network = models.ForeignKey(Network, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=100, help_text="Any but those two is a package's.")
    url = models.CharField(max_length=500, blank=True)
    revision = models.CharField(max_length=255, blank=True)
    secret = EncryptedField(default=str, help_text="A token, or a private key.")
    host_key = models.TextField(blank=True)
    allow_host = models.BooleanField(default=False)
    archive = EncryptedBytesField(null=True)
    digest = models.CharField(max_length=64, blank=True)
    contents = models.JSONField(default=list, help_text="What is at the top of an upload.")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_source_name")]

    def __str__(self) -> str:
        return f"package {self.name}" if self.is_package else self.name

    @property
    def is_package(self) -> bool:
        return self.name not in (self.PROJECT, self.IDENTITIES)


class RunList(models.Model):
    group = models.OneToOneField(Group, models.CASCADE, primary_key=True, related_name="run_list")
    files = models.JSONField(help_text="Paths in the project, in the order in which they run.")

    def __str__(self) -> str:
        return f"run list of {self.group}"


class Stage(models.TextChoices):
    BOOTSTRAP = "bootstrap"
    SEED = "seed"
    PROVISION = "provision"


class StageRun(models.Model):
    """The last time that a node went through a stage."""

    node = models.ForeignKey(Node, models.CASCADE, related_name="stages")
    stage = models.CharField(max_length=10, choices=Stage)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, blank=True)
    error = models.TextField(blank=True)
    steps = models.JSONField(default=list, help_text="The name of each.")
    passed = EncryptedField(default=dict, help_text="The digest of each step that is done.")
    versions = models.JSONField(default=dict, help_text="By source, its commit or its digest.")
    files = EncryptedField(default=dict, help_text="The digest of each file that was seeded.")
    secrets = EncryptedField(default=list, help_text="What to mask, of the files that were seeded.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["node", "stage"], name="one_stage_run")]

    def __str__(self) -> str:
        return f"{self.stage} of {self.node}"

    @property
    def succeeded(self) -> bool:
        return self.status == Status.SUCCEEDED


class Hold(models.Model):
    """While its job is at work on the node, no other takes the node through a stage."""

    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"hold on {self.node}"
