import hashlib
import secrets
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1
    OPERATOR = 2
    ADMIN = 3

    @property
    def word(self) -> str:
        return self.name.lower()


class NetworkQuerySet(models.QuerySet["Network"]):
    def open_to(self, user: User) -> Self:
        """The user's networks, each with their `role`. A site administrator is admin of all."""
        if user.is_superuser:
            return self.annotate(role=models.Value(Role.ADMIN.value))
        return self.filter(members__user=user).annotate(role=models.F("members__role"))


class Network(models.Model):
    name = models.SlugField(unique=True)
    description = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = NetworkQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    network = models.ForeignKey(Network, models.CASCADE, related_name="members")
    # Deleting an account is no way around the rules in `members`.
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["network", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.network}"


class AuditRecord(models.Model):
    """One thing that somebody did. It keeps names, so it outlives the user and the object."""

    network = models.ForeignKey(Network, models.SET_NULL, null=True, related_name="audit_records")
    at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=50)
    target = models.TextField()
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"


class Credential(models.Model):
    """A random secret that stands for a user. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, user: User, prefix: str = "", **fields: Any) -> str:
        secret = prefix + new_secret()
        cls._default_manager.create(user=user, digest=digest_of(secret), **fields)
        return secret

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        found = cls._default_manager.filter(digest=digest_of(secret), user__is_active=True)
        return found.select_related("user")


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class SignInLink(Credential):
    def __str__(self) -> str:
        return f"sign-in link for {self.user}"


class ApiToken(Credential):
    name = models.CharField(max_length=100)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)
    maker = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, related_name="made"
    )

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f'API token "{self.name}" of {self.user}'

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Invitation(models.Model):
    """A link that has not been used yet. Only its digest is kept."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.PositiveSmallIntegerField(choices=Role)
    note = models.CharField(max_length=100, blank=True)
    invited_by = models.CharField(max_length=150)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.note or f"invitation {self.pk}"
