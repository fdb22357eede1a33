import uuid
from typing import Self

from django.db import models
from django.utils import timezone

from nodes.drivers.contract import Machine, Marker
from nodes.models import Image, Provider
from project.vault import EncryptedField


class MadeImage(models.Model):
    """Stored before the provider is asked for it. Its id is its marker."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    provider = models.ForeignKey(Provider, models.PROTECT, related_name="made_images")
    name = models.CharField(max_length=255)
    node_name = models.TextField()
    job_id = models.UUIDField(help_text="The batch that makes it.")
    offered = models.OneToOneField(
        Image, models.SET_NULL, null=True, related_name="made", help_text="Once it is ready."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at", "name"]
        constraints = [models.UniqueConstraint(fields=["provider", "name"], name="one_made_image")]

    def __str__(self) -> str:
        return self.name

    @property
    def marker(self) -> Marker:
        return Marker(self.id.hex, "")

    @property
    def subject(self) -> str:
        return f"image:{self.id}"


class Sighting(models.Model):
    """A machine that no asset held when its provider was last asked."""

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="sightings")
    outside_id = models.CharField(max_length=255)
    name = models.TextField()
    image = models.TextField(blank=True)
    flavor = models.TextField(blank=True)
    facts = EncryptedField(default=dict)

    class Meta:
        ordering = ["name", "outside_id"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, provider: Provider, machine: Machine, name: str = "") -> Self:
        return cls(
            provider=provider,
            outside_id=machine.id,
            name=name or machine.name,
            image=machine.image,
            flavor=machine.flavor,
            facts=machine.facts,
        )
