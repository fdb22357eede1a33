import uuid

from django.contrib.auth.models import User
from django.db import models

from nodes.models import Provider
from project.jobs.models import Job
from project.networks.models import ApiToken
from project.vault import EncryptedField
from stacks.models import Stack, StoredBundle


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
    options = models.JSONField(help_text="The stack's, once this is executed.")
    repeats = models.BooleanField(help_text="The stack has this template, parameters and tags.")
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


class Options(models.Model):
    """What a call said of a stack that the engine has no use for, such as its capabilities."""

    stack = models.ForeignKey(Stack, models.CASCADE, related_name="+")
    update = models.ForeignKey(
        Job, models.CASCADE, null=True, related_name="+", help_text="If it fails, these are void."
    )
    fields = models.JSONField(help_text="As DescribeStacks gives them.")

    def __str__(self) -> str:
        return f"options of {self.stack}"


class Receipt(models.Model):
    """The answer to a call that had a client's token, for when the client tries again."""

    id = models.CharField(primary_key=True, max_length=64, help_text="A digest of the token.")
    digest = models.CharField(max_length=64, help_text="Of the call.")
    answer = models.JSONField(null=True, help_text="None until the call is answered.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.id
