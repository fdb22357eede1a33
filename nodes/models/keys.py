from typing import Self

from django.db import models

from project.networks.models import Network
from project.vault import EncryptedField


class KeyPairQuerySet(models.QuerySet["KeyPair"]):
    def for_people(self) -> Self:
        return self.filter(is_management=False)


class KeyPair(models.Model):
    """A network's key, which can be chosen on any of its providers."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="key_pairs")
    name = models.CharField(max_length=255)
    public_key = models.TextField()
    private_key = EncryptedField(null=True)
    is_management = models.BooleanField(
        default=False, help_text="Stackyard's own way into nodes. It is never shown or offered."
    )

    objects = KeyPairQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["network", "name", "is_management"], name="one_key_name"
            )
        ]

    def __str__(self) -> str:
        return self.name
