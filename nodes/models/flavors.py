from collections.abc import Collection, Iterable
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from nodes.drivers.kinds import Size
from nodes.flavors import rules
from nodes.models.providers import Provider
from project.errors import Refused
from project.networks.models import Network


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
