import uuid

from django.db import models
from django.urls import reverse

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import Driver, Settings
from project.networks.models import Network
from project.vault import EncryptedField


class Provider(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    network = models.ForeignKey(Network, models.CASCADE, related_name="providers")
    name = models.SlugField()
    driver = models.CharField(max_length=20)
    settings = EncryptedField(default=dict)
    offers = models.JSONField(
        default=dict, editable=False, help_text="Its images, flavors and keys, as last listed."
    )
    listed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["network", "name"], name="one_provider_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("provider", args=[self.network.name, self.name])

    @property
    def full_name(self) -> str:
        """Every network has a provider called "simulator"."""
        return f"{self.network} / {self}"

    @property
    def driver_label(self) -> str:
        return DRIVERS[self.driver].label

    @property
    def is_simulated(self) -> bool:
        return self.driver == "simulator"

    @property
    def region(self) -> str:
        return str(self.settings.get("region") or Settings().region)

    def connect(self) -> Driver:
        """Makes no call yet."""
        driver = driver_class(self.driver)
        connected = driver(self.id.hex, driver.settings_class.model_validate(self.settings))
        connected.privileges = self.offers.get("privilege")
        return connected


class Alias(models.Model):
    """What a name in templates means on one provider."""

    class What(models.TextChoices):
        IMAGE = "image"
        FLAVOR = "flavor"
        KEY = "key"
        NETWORK = "network"
        SUBNET = "subnet"
        EXTERNAL = "external", "External network"

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="aliases")
    what = models.CharField(max_length=10, choices=What)
    pattern = models.CharField(max_length=255, help_text="A name, in which * matches anything.")
    target = models.CharField(max_length=255)

    class Meta:
        verbose_name_plural = "aliases"
        ordering = ["what", "pattern"]
        constraints = [
            models.UniqueConstraint(fields=["provider", "what", "pattern"], name="one_alias")
        ]

    def __str__(self) -> str:
        return f"{self.pattern} → {self.target}"


class Image(models.Model):
    """An image that a provider does not list by itself."""

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="images")
    name = models.CharField(max_length=255, help_text="What templates call it.")
    reference = models.CharField(
        max_length=500, help_text="What the provider calls it. A container image must hold sshd."
    )
    description = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["provider", "name"], name="one_image_name")]

    def __str__(self) -> str:
        return self.name
