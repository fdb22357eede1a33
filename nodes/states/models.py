import uuid

from django.db import models

from project.jobs.models import Job
from project.networks.models import Network
from project.vault import EncryptedField

STATES = "states"
"""The kind of job, whether it applies or only tests."""


class Progress(models.Model):
    """How far one state of a job has come."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="states")
    key = models.TextField()
    change = EncryptedField(null=True, help_text="What was decided, stored before it is begun.")
    outcome = EncryptedField(null=True)

    def __str__(self) -> str:
        return self.key


class Claim(models.Model):
    """While its job is active, no other state changes the node or the volume of this name."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_claim")]

    def __str__(self) -> str:
        return self.name
