"""Who uses a flavor. Things name their flavor, so a use is a name that means it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Final, NamedTuple
from uuid import UUID

from django.db.models import Count

from nodes.machines import sizes
from nodes.machines.models import Machine
from nodes.models import Alias, Flavor, Node, Provider
from project.errors import Refused
from project.networks.models import Network

MOST_NAMED: Final = 10


class Mention(NamedTuple):
    word: str
    providers: Collection[UUID]
    """Those on which it may be looked up."""
    user: str
    may_be_an_id: bool = True

    def means(self, name: str) -> bool:
        """Of a flavor that has the word as its name or as its id."""
        return self.may_be_an_id or self.word == name


def _nodes(words: Collection[str]) -> Iterator[Mention]:
    nodes = Node.objects.filter(flavor__in=words)
    for word, on, network, name in nodes.values_list("flavor", "provider", "network__name", "name"):
        yield Mention(word, [on], f"the node {name} in {network}", may_be_an_id=False)


def _aliases(words: Collection[str]) -> Iterator[Mention]:
    aliases = Alias.objects.filter(what=Alias.What.FLAVOR, target__in=words)
    for each in aliases.select_related("provider__network"):
        user = f"the alias {each.pattern} of {each.provider.full_name}"
        yield Mention(each.target, [each.provider_id], user)


def _profiles(words: Collection[str]) -> Iterator[Mention]:
    from nodes.profiles import resolving  # Slow to import, and only a removal needs it.

    provider_meant = cache(resolving.provider_meant)
    for network in Network.objects.filter(profiles__isnull=False).distinct():
        profiles = resolving.profiles_of(network)
        anywhere = list(network.providers.values_list("id", flat=True))
        for name in profiles:
            with suppress(Refused):  # One that cannot be launched uses nothing.
                options, _ = resolving.resolve(profiles, name)
                if isinstance(word := options.get("flavor"), str) and word in words:
                    meant = options.get("provider")  # Without one, any may be chosen at a launch.
                    on = [provider_meant(network, meant).id] if meant else anywhere
                    yield Mention(word, on, f"the profile {name} in {network}")


def _mentions(words: Collection[str]) -> list[Mention]:
    return [*_nodes(words), *_aliases(words), *_profiles(words)]


def naming_on(provider: Provider, name: str, flavor_id: str) -> list[str]:
    """The users of a flavor in the provider's list, whether or not Stackyard has it too."""
    found = _mentions({name, flavor_id})
    return [each.user for each in found if each.means(name) and provider.id in each.providers]


def _naming(flavors: Collection[Flavor]) -> Iterator[tuple[Flavor, str]]:
    called = defaultdict(list)
    for flavor in flavors:
        for word in {flavor.name, flavor.flavor_id}:
            called[word].append(flavor)
    own = _own_names()

    def is_seen(flavor: Flavor, provider: UUID) -> bool:
        return flavor.provider_id == (provider if (provider, flavor.name) in own else None)

    for each in _mentions(called):
        for flavor in called[each.word]:
            if each.means(flavor.name) and any(is_seen(flavor, on) for on in each.providers):
                yield flavor, each.user


def _fitting(flavors: Collection[Flavor]) -> Iterator[tuple[Flavor, str]]:
    """A site-wide flavor would fit nearly any machine, so only a provider's own counts."""
    own = [(each, each.size) for each in flavors if each.provider_id]
    providers = {flavor.provider_id for flavor, _ in own}
    machines = Machine.objects.filter(leasable=True, login__asset__provider__in=providers)
    for machine in machines.select_related("login__asset"):
        has, provider = machine.size, machine.login.asset.provider_id
        for flavor, size in own:
            if flavor.provider_id == provider and sizes.fits(has, size):
                yield flavor, f"the leasable machine {machine}"


def _own_names() -> set[tuple[UUID | None, str]]:
    """Each hides the site-wide flavor of that name from its provider."""
    return set(Flavor.objects.exclude(provider=None).values_list("provider", "name"))


def users(flavors: Iterable[Flavor]) -> dict[Flavor, list[str]]:
    """Of those that are in use. More flavors take no more queries."""
    flavors, found = list(flavors), defaultdict(list)
    for flavor, user in (*_naming(flavors), *_fitting(flavors)):
        found[flavor].append(user)
    return dict(found)


def some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def why_kept(flavors: Iterable[Flavor]) -> dict[Flavor, str]:
    return {each: f"{each} is in use by {some(found)}." for each, found in users(flavors).items()}


def node_counts() -> Counter[tuple[object, str]]:
    """By a flavor's provider's id and its name, in two queries."""
    own = _own_names()
    counts = Counter[tuple[object, str]]()
    for provider, name, count in Node.objects.values_list("provider", "flavor").annotate(
        Count("id")
    ):
        counts[provider if (provider, name) in own else None, name] += count
    return counts
