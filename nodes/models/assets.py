import uuid
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from nodes.drivers.contract import Facts
from nodes.drivers.kinds import KINDS, Spec
from nodes.models.providers import Provider
from project.vault import EncryptedField


class Asset(models.Model):
    """The record of one thing that a driver made, or was about to make."""

    class State(models.TextChoices):
        CREATING = "creating"
        READY = "ready"
        UPDATING = "updating"
        FAILED = "failed"
        MISSING = "missing"  # Somebody removed it at the provider.
        DELETING = "deleting"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    provider = models.ForeignKey(Provider, models.PROTECT, related_name="assets", db_index=False)
    kind = models.CharField(max_length=30)
    owner = models.CharField(max_length=100, blank=True)
    label = models.TextField(help_text="What its owner calls it.")
    state = models.CharField(max_length=10, choices=State, default=State.CREATING)
    since = models.DateTimeField(default=timezone.now, help_text="When it came into this state.")
    was_ready = models.BooleanField(default=False)
    answered = models.BooleanField(default=False, help_text="The update under way was taken.")
    marker = models.CharField(max_length=32, blank=True)
    outside_id = models.CharField(max_length=255, blank=True, db_index=True)
    wanted = EncryptedField(help_text="The spec that was last sent.")
    unsure = EncryptedField(default=dict, help_text="Fields that are, or may be, otherwise.")
    facts = EncryptedField(default=dict)
    memo = EncryptedField(default=dict, help_text="The owner's notes.")
    secrets = EncryptedField(default=list, help_text="What to mask in its logs.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["provider", "kind"], name="assets_of_a_kind"),
            models.Index(fields=["owner", "provider"], name="assets_of_an_owner"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.label}"

    @cached_property
    def spec(self) -> Spec:
        return KINDS[self.kind].model_validate(self.wanted)

    def want(self, spec: Spec) -> None:
        self.kind, self.wanted, self.spec = spec.kind, spec.model_dump(mode="json"), spec

    def learn(self, facts: Facts) -> None:
        """A provider tells a secret only once."""
        self.facts = {key: self.facts[key] for key in self.facts.keys() & {"secret"}} | facts

    @property
    def present(self) -> dict[str, Any]:
        """The spec's fields as the provider is believed to have them."""
        fields: dict[str, Any] = self.spec.model_dump(mode="json") | self.unsure
        return fields


class HostKey(models.Model):
    """A server's pinned key, where its provider tells none.

    It is no field of the asset, which a job stores whole and could store without it.
    """

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="pin")
    key = models.TextField()
    proven = models.BooleanField(default=False, help_text="Stackyard has signed in under it.")

    def __str__(self) -> str:
        return f"host key of {self.asset}"


class AbandonedMarker(models.Model):
    """A `create` that was given up with no answer. Its thing may yet appear, and must then go."""

    marker = models.CharField(primary_key=True, max_length=32)
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="abandoned_markers")
    kind = models.CharField(max_length=30)
    owner = models.CharField(max_length=100, blank=True)
    wanted = EncryptedField()
    abandoned_at = models.DateTimeField(default=timezone.now)
    look_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.marker
