"""What a profile comes to, with all that it extends."""

from collections.abc import Iterator, Mapping
from itertools import takewhile

from nodes.groups import marks
from nodes.groups.layers import leaves
from nodes.groups.marks import Path, Tree
from nodes.models import Provider
from nodes.profiles import options
from nodes.profiles.models import Profile
from nodes.provisioning.actions import chosen_provider
from nodes.provisioning.making import Recipe
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.models import Network

Profiles = Mapping[str, Profile]


def profiles_of(network: Network) -> dict[str, Profile]:
    return {each.name: each for each in network.profiles.all()}


def named(profiles: Profiles, name: str) -> Profile:
    if name not in profiles:
        raise Refused(f'There is no profile "{name[:100]}".{did_you_mean(name, profiles)}')
    return profiles[name]


def ancestry(profiles: Profiles, name: str) -> Iterator[Profile]:
    """The profile, the one that it extends, and so on."""
    seen: dict[str, None] = {}
    while name not in seen:
        seen[name] = None
        yield (profile := named(profiles, name))
        if not (name := profile.extends):
            return
    circle = [*list(seen)[list(seen).index(name) :], name]
    shown = circle if len(circle) <= 8 else [*circle[:4], "…", *circle[-3:]]
    raise Refused(f"Profiles cannot extend each other in a circle: {' → '.join(shown)}.")


def merged(lower: Tree, upper: Tree) -> Tree:
    """Maps are merged key by key. Anything else is replaced, and None takes a value back."""
    both = dict(lower)
    for key, value in upper.items():
        if value is None:
            both.pop(key, None)
        elif marks.is_map(value):
            both[key] = merged(both[key] if marks.is_map(both.get(key)) else {}, value)
        else:
            both[key] = value
    return both


def resolve(profiles: Profiles, name: str) -> tuple[Tree, dict[Path, str]]:
    """The options, and for each value the name of the profile that gave it."""
    tree: Tree = {}
    origins: dict[Path, str] = {}
    for profile in parents_first(profiles, name, set()):
        tree = merged(tree, profile.options)
        origins |= {path: profile.name for path, _ in leaves(profile.options)}
    return tree, origins


def parents_first(profiles: Profiles, name: str, seen: set[str]) -> list[Profile]:
    """What of its ancestry is not yet in `seen`, which grows. So no chain is walked twice."""
    new = list(takewhile(lambda each: each.name not in seen, ancestry(profiles, name)))
    seen.update(each.name for each in new)
    return new[::-1]


def recipe_for(
    network: Network, profile_name: str | None, node_name: str, overrides: Tree
) -> tuple[Provider, Recipe]:
    """Raises Refused. `overrides` are options in either spelling, and may name a provider."""
    tree = {} if profile_name is None else resolve(profiles_of(network), profile_name)[0]
    tree = merged(tree, options.read(overrides).checked())
    for path, secret in marks.secrets_in({name: tree.get(name) for name in options.FIELDS}):
        if secret is None:
            raise Refused(f"The profile {profile_name} needs its secret {marks.dotted(path)}.")
    recipe = Recipe(name=node_name, **options.recipe_fields(tree))
    return provider_meant(network, tree.get("provider")), recipe


def provider_meant(network: Network, spelling: str | None) -> Provider:
    """Salt's `name:driver` must name the right driver too. A simulator stands in for any."""
    name, _, driver = (spelling or "").partition(":")
    provider = chosen_provider(network, name or None)
    meant = {"ec2": "aws", "nova": "openstack"}.get(driver, driver)
    if meant not in ("", provider.driver) and not provider.is_simulated:
        raise Refused(f'The driver of the provider {name} is {provider.driver}, not "{driver}".')
    return provider


def objection_to_provider(network: Network, spelling: str | None) -> str:
    try:
        provider_meant(network, spelling)
    except Refused as why:
        return str(why)
    return ""
