from django.db import models
from django.urls import reverse

from project.jobs.models import Job
from project.networks.models import Network
from project.vault import EncryptedField

LAUNCH = "launch-nodes"
"""The kind of job, which ends in a batch and has a batch's page."""
Job.pages[LAUNCH] = "batch"


class Profile(models.Model):
    network = models.ForeignKey(Network, models.CASCADE, related_name="profiles")
    name = models.CharField(max_length=100)
    extends = models.CharField(max_length=100, blank=True, help_text="Another profile's name.")
    options = EncryptedField(
        default=dict, help_text="In Stackyard's spelling, with the marks of `nodes.groups.marks`."
    )
    version = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_profile_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("profile", args=[self.network.name, self.name])
