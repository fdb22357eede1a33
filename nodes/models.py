import uuid
from collections.abc import Collection, Iterable
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import Driver, Facts, Settings
from nodes.drivers.kinds import KINDS, Size, Spec
from nodes.flavors import rules
from project.errors import Refused
from project.jobs.escapes import plain
from project.networks.models import Network
from project.vault import EncryptedField

OWN = "node:"
"""With a UUID after it, the owner of the assets of a node that a person added."""
IN_NO_STACK = Q(owner="") | Q(owner__startswith=OWN)


def is_in_no_stack(owner: str) -> bool:
    return not owner or owner.startswith(OWN)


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


class FlavorQuerySet(models.QuerySet["Flavor"]):
    def open_to(self, network: Network) -> Self:
        """All that the network's members may know of."""
        listed = Flavor.networks.through.objects.filter(network=network).values("flavor")
        return self.filter(
            Q(provider=None) | Q(provider__network=network), Q(is_public=True) | Q(pk__in=listed)
        )

    def usable_on(self, provider: Provider) -> list["Flavor"]:
        """The provider's own hides a site-wide one of the same name."""
        found = self.open_to(provider.network).filter(Q(provider=None) | Q(provider=provider))
        own = {each.name for each in found if each.provider_id}
        return [each for each in found if each.provider_id or each.name not in own]

    def delete(self) -> tuple[int, dict[str, int]]:
        _refuse_used(self)
        return super().delete()


def _refuse_used(flavors: Iterable["Flavor"]) -> None:
    from nodes.flavors.uses import why_kept  # It asks apps that import this module.

    for reason in why_kept(flavors).values():
        raise Refused(reason)


def _amount(label: str, least: int = 0) -> "models.PositiveIntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(rules.MOST)]
    default = models.NOT_PROVIDED if least else 0
    return models.PositiveIntegerField(label, default=default, validators=limits)


class Flavor(models.Model):
    """A machine size. `save` and `delete` hold its rules, whoever calls them."""

    name = models.CharField(max_length=255, validators=[rules.check_name])
    flavor_id = models.CharField(
        "id",
        max_length=255,
        blank=True,
        validators=[rules.check_id],
        help_text="Made up if left out.",
    )
    provider = models.ForeignKey(
        Provider,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="flavors",
        help_text="Without one, it is site-wide.",
    )
    ram = _amount("RAM (MiB)", least=1)
    vcpus = _amount("vCPUs", least=1)
    disk = _amount("disk (GiB)")
    ephemeral = _amount("ephemeral disk (GiB)")
    swap = _amount("swap (MiB)")
    rxtx_factor = models.FloatField("RX/TX factor", default=1.0, validators=[rules.check_factor])
    is_public = models.BooleanField("public", default=True)
    networks = models.ManyToManyField(
        Network, blank=True, related_name="private_flavors", help_text="Who may use a private one."
    )
    description = models.TextField(blank=True, validators=[rules.check_description])
    properties = models.JSONField(default=dict, blank=True, validators=[rules.check_properties])

    objects = FlavorQuerySet.as_manager()

    class Meta:
        ordering = ["ram", "vcpus", "name"]
        constraints = [
            models.UniqueConstraint(fields=["provider", "name"], name="one_flavor_name"),
            models.UniqueConstraint(fields=["provider", "flavor_id"], name="one_flavor_id"),
            models.UniqueConstraint(
                fields=["name"], condition=Q(provider=None), name="one_site_flavor_name"
            ),
            models.UniqueConstraint(
                fields=["flavor_id"], condition=Q(provider=None), name="one_site_flavor_id"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **options: Any) -> None:
        self.full_clean(validate_unique=False, validate_constraints=False)
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        _refuse_used([self])
        return super().delete(*args, **options)

    @staticmethod
    def column(field: str) -> str:
        """For a field as files and Nova call it."""
        return "flavor_id" if field == "id" else field

    def clean(self) -> None:
        self.flavor_id = self.flavor_id or rules.new_id()
        same = Q(name=self.name) | Q(flavor_id=self.flavor_id)
        stored = Flavor.objects.filter(pk=self.pk).first() if self.pk else None
        self.check_against(stored, Flavor.objects.filter(same, provider=self.provider))

    def check_against(self, stored: "Flavor | None", namesakes: Iterable["Flavor"]) -> None:
        """Against itself as it is stored, or if it is new, those with its name or its id."""
        if stored:
            faults = [
                rules.read_only(field)
                for field in ("name", "provider", *rules.FIXED)
                if getattr(self, self.column(field)) != getattr(stored, self.column(field))
            ]
        else:
            faults = [
                f'There is already a flavor "{each}" with the id "{each.flavor_id}".'
                for each in namesakes
            ]
        if faults:
            raise ValidationError(faults)

    def check_access(self, networks: Collection[Network]) -> None:
        if networks and self.is_public:
            raise ValidationError("A public flavor has no access list.")
        if self.provider and set(networks) - {self.provider.network}:
            raise ValidationError("A provider's flavor can be open only to the provider's network.")

    def as_json(self) -> dict[str, Any]:
        """Its fields, as files call them."""
        fields = (*rules.FIXED, *rules.CHANGEABLE)
        networks = sorted(each.name for each in self.networks.all()) if self.pk else []
        return {each: getattr(self, self.column(each)) for each in fields} | {"networks": networks}

    @property
    def size(self) -> Size:
        return Size(ram=self.ram, vcpus=self.vcpus, disk=self.disk, swap=self.swap)

    @property
    def summary(self) -> str:
        return f"{self.vcpus} vCPU, {self.ram / 1024:g} GiB RAM, {self.disk} GiB disk"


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


class Node(models.Model):
    """A machine. For one that a driver made, this is the searchable face of its asset."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    network = models.ForeignKey(Network, models.CASCADE, related_name="nodes")
    provider = models.ForeignKey(Provider, models.PROTECT, related_name="nodes")
    asset = models.OneToOneField(Asset, models.CASCADE, null=True, related_name="node")
    owner = models.CharField(max_length=100, blank=True, db_index=True)
    name = models.TextField()
    status = models.CharField(max_length=10)
    image = models.TextField(blank=True)
    flavor = models.TextField(blank=True)
    key_name = models.TextField(blank=True)
    address = models.CharField(max_length=255, blank=True)
    public_address = models.CharField(max_length=255, blank=True)
    user = models.CharField(max_length=100, blank=True)
    host_key = models.TextField(blank=True)
    links = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("node", args=[self.network.name, self.id])

    @property
    def is_its_own(self) -> bool:
        """No stack holds it."""
        return is_in_no_stack(self.owner)


class BootLog(models.Model):
    """How a node's user data went."""

    class Status(models.TextChoices):
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        UNKNOWN = "unknown"

    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="boot")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING, db_index=True)
    text = EncryptedField(default=str)
    read_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"boot log of {self.node}"

    @property
    def last_lines(self) -> str:
        return "\n".join(plain(self.text).splitlines()[-12:])
