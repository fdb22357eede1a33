from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from project.networks.models import Network
from project.vault import EncryptedBytesField, EncryptedField
from stacks.models import StoredBundle
from stacks.sealed import ValuesField

if TYPE_CHECKING:
    from stacks.language.bundle import Bundle


class Template(models.Model):
    """A name in a network's catalog. It outlives its versions, so no number is used twice."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="templates")
    name = models.CharField(max_length=128)
    last_number = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_template")]

    def __str__(self) -> str:
        return self.name


class Version(models.Model):
    """It never changes, and has its own copy of the bundle, since unused uploads are dropped."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    index = EncryptedField()
    archive = EncryptedBytesField()
    secrets = ValuesField(default=dict, help_text="Masked in the revision that it came from.")
    note = models.CharField(max_length=200, blank=True)
    actor = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["template", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"version {self.number}"

    def get_absolute_url(self) -> str:
        template = self.template
        return reverse("catalog-version", args=[template.network, template, self.number])

    def open(self) -> "Bundle":
        return StoredBundle(index=self.index, archive=self.archive).open()
