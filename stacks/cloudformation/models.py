import uuid

from django.contrib.auth.models import User
from django.db import models

from nodes.models import Provider
from project.jobs.models import Job
from project.networks.models import ApiToken
from project.vault import EncryptedField
from stacks.models import StoredBundle


class AccessKey(models.Model):
    """Stands for a user at one provider. To check a signature, the secret itself is needed."""

    id = models.CharField(primary_key=True, max_length=20)
    secret = EncryptedField()
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    maker = models.ForeignKey(ApiToken, models.CASCADE, null=True, related_name="+")
    """The API token that made it, if one did. The key ends with it."""
    used_on = models.DateField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.id


class ChangeSet(models.Model):
    """A plan with a name. It goes when its upload expires."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="+")
    name = models.CharField(max_length=128)
    description = models.TextField(blank=True)
    stack_id = models.UUIDField(help_text="A new stack has no row until this is executed.")
    stack_name = models.CharField(max_length=128)
    stack_version = models.PositiveIntegerField()
    bundle = models.ForeignKey(StoredBundle, models.CASCADE, related_name="+")
    parameters = EncryptedField(help_text="As they are shown.")
    repeats = models.BooleanField(help_text="The stack has this template and these parameters.")
    rolls_back = models.BooleanField(null=True)
    plan = models.ForeignKey(Job, models.CASCADE, related_name="+")
    execution = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["stack_id", "name"],
                condition=models.Q(execution=None),
                name="one_change_set_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Receipt(models.Model):
    """The answer to a call that had a client's token, for when the client tries again."""

    key = models.ForeignKey(AccessKey, models.CASCADE, related_name="receipts")
    token = models.CharField(max_length=128)
    digest = models.CharField(max_length=64)
    answer = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.token
