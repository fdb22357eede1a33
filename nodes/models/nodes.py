import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from nodes.models.assets import Asset
from nodes.models.providers import Provider
from project.jobs.escapes import plain
from project.networks.models import Network
from project.vault import EncryptedField

OWN = "node:"
"""With a UUID after it, the owner of the assets of a node that a person added."""
IN_NO_STACK = Q(owner="") | Q(owner__startswith=OWN)


def is_in_no_stack(owner: str) -> bool:
    return not owner or owner.startswith(OWN)


class Node(models.Model):
    """A machine. For one that a driver made, this is the searchable face of its asset."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    network = models.ForeignKey(Network, models.CASCADE, related_name="nodes")
    provider = models.ForeignKey(Provider, models.PROTECT, related_name="nodes")
    asset = models.OneToOneField(Asset, models.CASCADE, null=True, related_name="node")
    owner = models.CharField(max_length=100, blank=True, db_index=True)
    name = models.TextField()
    status = models.CharField(max_length=10)
    image = models.TextField(blank=True)
    flavor = models.TextField(blank=True)
    key_name = models.TextField(blank=True)
    address = models.CharField(max_length=255, blank=True)
    public_address = models.CharField(max_length=255, blank=True)
    user = models.CharField(max_length=100, blank=True)
    host_key = models.TextField(blank=True)
    links = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("node", args=[self.network.name, self.id])

    @property
    def is_its_own(self) -> bool:
        """No stack holds it."""
        return is_in_no_stack(self.owner)


class BootLog(models.Model):
    """How a node's user data went."""

    class Status(models.TextChoices):
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        UNKNOWN = "unknown"

    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="boot")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING, db_index=True)
    text = EncryptedField(default=str)
    read_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"boot log of {self.node}"

    @property
    def last_lines(self) -> str:
        return "\n".join(plain(self.text).splitlines()[-12:])
