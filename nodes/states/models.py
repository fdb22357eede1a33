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
    position = models.PositiveIntegerField(help_text="Among the job's states.")
    change = EncryptedField(null=True, help_text="What was decided, stored before it is begun.")
    outcome = EncryptedField(null=True)

    def __str__(self) -> str:
        return f"state {self.position + 1} of {self.job}"


class Claim(models.Model):
    """While its holder's job is active, no other state acts on the node or volume of this name."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    holder = models.ForeignKey(Progress, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_claim")]

    def __str__(self) -> str:
        return self.name
