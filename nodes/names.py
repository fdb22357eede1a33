"""Turns the image, flavor, key and network names in a spec into what one provider has."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Self

from nodes.drivers import driver_class
from nodes.drivers.contract import Offer, Offering
from nodes.drivers.kinds import Server, Size, Spec
from nodes.models import Flavor, Provider

OFFERINGS: tuple[Offering, ...] = ("image", "flavor", "key", "network")
# The fields of a server that hold a name, and those that follow from each.
FIELDS: Mapping[str, tuple[Offering, tuple[str, ...]]] = {
    "image": ("image", ("image",)),
    "flavor": ("flavor", ("flavor", "size")),
    "key_name": ("key", ("key_name", "authorized_keys")),
}


class Named(NamedTuple):
    field: str
    what: Offering
    asked: str
    used: str | None
    """None when the provider has no such thing."""


@dataclass
class Resolution:
    spec: Spec
    names: list[Named] = field(default_factory=list)
    asked: dict[str, Any] = field(default_factory=dict)
    """To be kept with the asset, and given back as `earlier`."""


@dataclass(frozen=True)
class Names:
    """All that a provider offers, as data. Using it needs no database and no call."""

    offers: Mapping[Offering, Mapping[str, str]]
    aliases: Sequence[tuple[str, str, str]]
    sizes: Mapping[str, Size]
    images: Mapping[str, str]
    public_keys: Mapping[str, str]
    management_key: str | None
    accepts_any: bool

    @classmethod
    def of(cls, provider: Provider) -> Self:
        driver = driver_class(provider.driver)
        offers: dict[Offering, dict[str, str]] = {
            what: dict(provider.offers.get(what, ())) for what in OFFERINGS
        }
        flavors = [] if driver.has_flavors else list(Flavor.objects.all())
        images = list(provider.images.all())
        keys = list(provider.network.key_pairs.defer("private_key"))
        public_keys = {key.name: key.public_key for key in keys if not key.is_management}
        offers["flavor"] |= {flavor.name: flavor.summary for flavor in flavors}
        offers["image"] |= {image.name: image.description for image in images}
        offers["key"] = dict.fromkeys(public_keys, "this network's key") | offers["key"]
        aliases = provider.aliases.values_list("what", "pattern", "target")
        return cls(
            offers=offers,
            # An exact name beats a pattern, and a longer pattern a shorter one.
            aliases=sorted(aliases, key=lambda alias: ("*" in alias[1], -len(alias[1]))),
            sizes={flavor.name: flavor.size for flavor in flavors},
            images={image.name: image.reference for image in images},
            public_keys=public_keys,
            management_key=next((key.public_key for key in keys if key.is_management), None),
            accepts_any=driver.accepts_any_name,
        )

    @classmethod
    def anything(cls) -> Self:
        return cls({what: {} for what in OFFERINGS}, [], {}, {}, {}, None, accepts_any=True)

    def choices(self, what: Offering) -> list[Offer]:
        return [Offer(*offer) for offer in self.offers[what].items()]

    def find(self, what: Offering, name: str) -> str | None:
        """The offered name that this one means. A real name is never aliased away."""
        offered = self.offers[what]
        if name in offered:
            return name
        for alias_what, pattern, target in self.aliases:
            if alias_what == what and fnmatchcase(name, pattern.replace("[", "[[]")):
                return target if target in offered or self.accepts_any else None
        return name if self.accepts_any else None

    def resolve(self, spec: Spec, earlier: Mapping[str, Any], as_is: Collection[str]) -> Resolution:
        """A name that was resolved `earlier` keeps its meaning, whatever the aliases say today.
        The names in `as_is` are not looked up."""
        if not isinstance(spec, Server):
            return Resolution(spec)
        result = Resolution(spec)
        fields = spec.model_dump() | {"management_key": self.management_key}
        for name, (what, follow) in FIELDS.items():
            asked = fields[name]
            if asked is None or asked in as_is:
                continue
            kept = earlier.get(name)
            if not kept or kept["name"] != asked:
                used = self.find(what, asked)
                result.names.append(Named(name, what, asked, used))
                if used is None:
                    continue
                meaning = dict(zip(follow, self._meaning(what, used), strict=True))
                kept = {"name": asked, "shown": used, "fields": meaning}
            result.asked[name] = kept
            fields |= kept["fields"]
        result.spec = Server.model_validate(fields)
        return result

    def _meaning(self, what: Offering, name: str) -> tuple[Any, ...]:
        if what == "image":
            return (self.images.get(name, name),)
        if what == "flavor":
            return name, self.sizes[name].model_dump() if name in self.sizes else None
        return (None, [self.public_keys[name]]) if name in self.public_keys else (name, [])
