"""Turns the names in a spec, such as an image's or a network's, into what one provider has."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict, get_args

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import Offer
from nodes.drivers.kinds import Offering, Record, Server, Size, Spec
from nodes.models import Flavor, Provider

OFFERINGS: tuple[Offering, ...] = get_args(Offering)


class Named(NamedTuple):
    field: str
    what: Offering
    asked: str
    used: str | None
    """None when the provider has no such thing, or several."""


@dataclass
class Resolution:
    spec: Spec
    names: list[Named] = field(default_factory=list)
    asked: dict[str, Any] = field(default_factory=dict)
    """To be kept with the asset, and given back as `earlier`."""


class Pinned(TypedDict, total=False):
    """What a job keeps, so that names mean the same at each of its turns."""

    aliases: list[tuple[str, str, str]]
    found: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Names:
    """All that a provider offers, as data. Using it needs no database and no call."""

    listed: Mapping[Offering, Sequence[Offer]]
    aliases: Sequence[tuple[str, str, str]] = ()
    sizes: Mapping[str, Size] = field(default_factory=dict)
    """Stackyard's own flavors."""
    public_keys: Mapping[str, str] = field(default_factory=dict)
    management_key: str | None = None
    accepts_any: bool = False
    has_flavors: bool = False
    has_images: bool = True
    found: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The ids that names in no listing were looked up to."""

    @classmethod
    def of(cls, provider: Provider, pinned: Pinned | None = None) -> Self:
        pinned = pinned or Pinned()
        driver = driver_class(provider.driver)
        listed = {
            what: [Offer.from_json(each) for each in provider.offers.get(what, ())]
            for what in OFFERINGS
        }
        flavors = Flavor.objects.usable_on(provider)
        listed["flavor"] = listed["flavor"] and _still_open(listed["flavor"], provider)
        keys = list(provider.network.key_pairs.defer("private_key"))
        public_keys = {key.name: key.public_key for key in keys if not key.is_management}
        if not driver.has_flavors:
            listed["flavor"] += [Offer(each.name, each.summary, size=each.size) for each in flavors]
        added = [Offer(i.name, i.description, i.reference) for i in provider.images.all()]
        listed["image"] = _without(listed["image"], [each.name for each in added]) + added
        own = [Offer(name, "this network's key") for name in public_keys]
        listed["key"] = own + _without(listed["key"], public_keys)
        aliases = pinned.get("aliases", provider.aliases.values_list("what", "pattern", "target"))
        return cls(
            listed=listed,
            # An exact name beats a pattern, and a longer pattern a shorter one.
            aliases=sorted(aliases, key=lambda alias: ("*" in alias[1], -len(alias[1]))),
            sizes={flavor.name: flavor.size for flavor in flavors},
            public_keys=public_keys,
            management_key=next((key.public_key for key in keys if key.is_management), None),
            accepts_any=driver.accepts_any_name,
            has_flavors=driver.has_flavors,
            has_images=DRIVERS[provider.driver].has_images,
            found=pinned.get("found", {}),
        )

    @classmethod
    def anything(cls) -> Self:
        return cls({what: [] for what in OFFERINGS}, accepts_any=True)

    @cached_property
    def _index(self) -> dict[tuple[Offering, str], list[Offer]]:
        index: dict[tuple[Offering, str], list[Offer]] = {}
        for what, offers in self.listed.items():
            for offer in offers:
                for word in {offer.name, offer.id or offer.name}:
                    index.setdefault((what, word), []).append(offer)
        return index

    def is_ambiguous(self, what: Offering, name: str) -> bool:
        return len({offer.id for offer in self._index.get((what, name), ())}) > 1

    def choices(self, what: Offering) -> list[Offer]:
        """Each under a name that means it alone."""
        return [
            Offer(each.id, f"{each.name} {each.description}".strip())
            if self.is_ambiguous(what, each.name)
            else each
            for each in self.listed[what]
        ]

    @cached_property
    def offers(self) -> dict[Offering, dict[str, str]]:
        """The description of each choice."""
        return {what: {o.name: o.description for o in self.choices(what)} for what in self.listed}

    def alias_for(self, what: Offering, name: str) -> str:
        """What the name stands for, which is itself if it has no alias."""
        for alias_what, pattern, target in self.aliases:
            if alias_what == what and fnmatchcase(name, pattern.replace("[", "[[]")):
                return target
        return name

    def find(self, what: Offering, name: str) -> Offer | None:
        """A name that the provider really has is never aliased away."""
        if offer := self._offered(what, name):
            return offer
        meant = self.alias_for(what, name)
        if offer := self._offered(what, meant):
            return offer
        if self.accepts_any or (what == "image" and not self.has_images):
            return Offer(meant)
        if what == "flavor" and meant in self.sizes:
            return self.smallest_for(self.sizes[meant])
        # Every cloud calls its external network something else, and most have only one.
        return self.listed[what][0] if what == "external" and len(self.listed[what]) == 1 else None

    def smallest_for(self, size: Size) -> Offer | None:
        fitting = [
            (each.size.ram, each.size.vcpus, each.size.disk, number)
            for number, each in enumerate(self.listed["flavor"])
            if each.size and each.size.ram >= size.ram and each.size.vcpus >= size.vcpus
            if each.size.disk >= size.disk or not each.size.disk  # Else it is the image's.
        ]
        if not fitting:
            return None
        offer = self.listed["flavor"][min(fitting)[-1]]
        if offer.size and not offer.size.disk:  # The driver can make the disk that was asked for.
            return offer._replace(size=offer.size.model_copy(update={"disk": size.disk}))
        return offer

    def _offered(self, what: Offering, name: str) -> Offer | None:
        if found := self.found.get(what, {}).get(name):
            return Offer(found)
        offers = self._index.get((what, name))
        return offers[0] if offers and not self.is_ambiguous(what, name) else None

    def resolve(
        self,
        spec: Spec,
        earlier: Mapping[str, Any],
        own: Callable[[Offering, str], Mapping[str, Any] | None],
    ) -> Resolution:
        """A name that was resolved `earlier` keeps its meaning, whatever is offered today.

        `own` gives the meaning of a name that is the caller's to resolve: the field's value under
        "value", and any fields that follow from it.
        """
        result, fields = Resolution(spec), spec.model_dump()
        for path, holder, name, what in list(_places(spec, fields)):
            asked, key = holder[name], ".".join((*path, name))
            if asked is None:
                continue
            kept = earlier.get(key)
            if meaning := own(what, asked):
                kept = {"name": asked, "shown": asked, "fields": meaning}
            elif not kept or kept["name"] != asked:
                offer = self.find(what, asked)
                used = offer and (asked if asked == offer.id else offer.name)
                result.names.append(Named(key.partition(".")[0], what, asked, used))
                if offer is None:
                    continue
                kept = {"name": asked, "shown": offer.name, "fields": self.meaning(what, offer)}
            result.asked[key] = kept
            holder.update({name if k == "value" else k: v for k, v in kept["fields"].items()})
        if isinstance(spec, Server):
            fields["management_key"] = self.management_key
        result.spec = spec.model_validate(fields)
        return result

    def meaning(self, what: Offering, offer: Offer) -> dict[str, Any]:
        if what == "flavor":
            return {"value": offer.name, "size": offer.size and offer.size.model_dump()}
        if what == "key" and offer.name in self.public_keys:
            return {"value": None, "authorized_keys": [self.public_keys[offer.name]]}
        return {"value": offer.id or offer.name}


def _still_open(offers: Iterable[Offer], provider: Provider) -> list[Offer]:
    """A cloud goes on listing a private flavor that has been closed to the provider's network."""
    closed = Flavor.objects.filter(is_public=False).exclude(networks=provider.network)
    published = set(closed.filter(provider=None).values_list("name", "flavor_id"))
    own = closed.filter(provider=provider).values_list("name", flat=True)
    return [each for each in _without(offers, own) if (each.name, each.id) not in published]


def _without(offers: Iterable[Offer], names: Iterable[str]) -> list[Offer]:
    hidden = set(names)
    return [offer for offer in offers if offer.name not in hidden]


def _places(
    record: Record, fields: dict[str, Any], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], dict[str, Any], str, Offering]]:
    """Each field that holds a name, with the way to it and the dictionary that it is in."""
    for name, what in record.names.items():
        yield path, fields, name, what
    for name in record.refers:
        if isinstance(items := getattr(record, name), tuple):
            for number, item in enumerate(items):
                if isinstance(item, Record):
                    yield from _places(item, fields[name][number], (*path, name, str(number)))
