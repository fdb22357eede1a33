from typing import Any

from django.db import models

from nodes.drivers.kinds import Size
from nodes.models import Asset
from project.networks.models import Network
from project.vault import EncryptedField

THIS_MACHINE = "(this machine)"
"""The image of a node that is the machine on which Stackyard runs."""


def endpoint(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


class JumpHost(models.Model):
    """Its key is pinned once, for all the machines behind it."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="jump_hosts")
    address = models.CharField(max_length=255)
    port = models.PositiveIntegerField()
    host_key = models.TextField(blank=True)
    shown_key = models.TextField(blank=True, help_text="Another key, which waits to be accepted.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["network", "address", "port"], name="one_jump_host")
        ]

    def __str__(self) -> str:
        return endpoint(self.address, self.port)


class Login(models.Model):
    """How Stackyard signs in to a server that it did not make."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="login")
    address = models.CharField(max_length=255)
    port = models.PositiveIntegerField()
    user = models.CharField(max_length=100)
    private_key = EncryptedField()
    certificate = models.TextField(blank=True)
    sudo = models.BooleanField()
    allow_host = models.BooleanField(help_text="It may lead to Stackyard's own machine.")
    jump = models.ForeignKey(JumpHost, models.RESTRICT, null=True, related_name="logins")
    jump_user = models.CharField(max_length=100, blank=True)
    jump_private_key = EncryptedField(null=True, help_text="Where it is not the machine's.")
    shown_key = models.TextField(blank=True, help_text="Another key, which waits to be accepted.")
    trouble = models.TextField(blank=True, help_text="Why the last test failed.")
    tested_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.user}@{endpoint(self.address, self.port)}"

    @property
    def via(self) -> str:
        return f"{self.jump_user}@{self.jump}" if self.jump else ""

    @property
    def as_typed(self) -> dict[str, Any]:
        """What a person would give to make it again, but for the secrets."""
        names = ("address", "port", "user", "sudo", "certificate")
        return {name: getattr(self, name) for name in names} | {"jump": self.via}


class Machine(models.Model):
    """One of a `servers` provider's. Its size is measured, and is zero until then."""

    login = models.OneToOneField(Login, models.CASCADE, primary_key=True, related_name="machine")
    leasable = models.BooleanField(default=False)
    ram = models.PositiveIntegerField("RAM (MiB)", default=0)
    vcpus = models.PositiveIntegerField("vCPUs", default=0)
    disk = models.PositiveIntegerField("disk (GiB)", default=0)

    def __str__(self) -> str:
        return self.login.asset.label

    @property
    def size(self) -> Size:
        return Size(ram=self.ram, vcpus=self.vcpus, disk=self.disk)


class Lease(models.Model):
    """A machine has one at most, from a `create` until an admin releases it."""

    class State(models.TextChoices):
        TAKEN = "taken"  # Its user data may not have been started.
        STARTED = "started"
        ENDED = "ended"

    id = models.CharField(primary_key=True, max_length=40, help_text="The server's outside id.")
    machine = models.OneToOneField(Machine, models.CASCADE, related_name="lease")
    state = models.CharField(max_length=10, choices=State, default=State.TAKEN)
    start = EncryptedField(default=str, help_text="The script that starts its user data.")

    def __str__(self) -> str:
        return self.id

    @property
    def status(self) -> str:
        """That of the machine's own node."""
        return "returned" if self.state == self.State.ENDED else "leased"
