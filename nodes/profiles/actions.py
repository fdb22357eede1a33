"""What a person can do to profiles. Pages, the API and commands all call these."""

import json

from nodes.groups import marks, texts
from nodes.groups.actions import changing, check_name
from nodes.groups.editing import changes_between
from nodes.groups.marks import Tree
from nodes.profiles import options, resolving
from nodes.profiles.models import Profile
from project.errors import Conflict, Refused
from project.networks.access import Access


def save(
    access: Access, name: str, extends: str, given: Tree, version: int | None = None
) -> Profile:
    """Replaces the profile, but for the secrets that `given` hides.

    `version` is that of the profile which the person saw, and 0 if they saw none.
    An option that needs a template may stay where an import has put it.
    """
    with changing(access):
        check_name(name, "profile")
        profiles = resolving.profiles_of(access.network)
        if version == 0 and name in profiles:
            raise Conflict(f'There is a profile "{name}" already.')
        profile = profiles.setdefault(name, Profile(network=access.network, name=name))
        if version not in (None, profile.version):
            raise Conflict("Somebody has changed this profile since. Load it again.")
        before = profile.options.get("provider")
        kept = options.needing_a_template(
            {k: v for k, v in given.items() if profile.options.get(k)}
        )
        reading = options.read({k: v for k, v in given.items() if k not in kept})
        changes = revise(profile, extends, reading.checked() | kept)
        resolving.resolve(profiles, name)
        if profile.options.get("provider") not in (None, before):
            resolving.provider_meant(access.network, profile.options["provider"])
        if changes:
            profile.save()
            access.audit("profile.set", name)
    return profile


def amend(access: Access, name: str, extends: str | None, given: Tree, unset: list[str]) -> Profile:
    """Changes only what is named. Maps are merged."""
    with changing(access):
        old = resolving.profiles_of(access.network).get(name) or Profile()
        tree = marks.hidden(old.options)
        for spelling in unset:
            if options.own_name(spelling) not in tree:
                raise Refused(f'The profile {name} does not set "{spelling}".')
            del tree[options.own_name(spelling)]
        for key, value in options.read(given).checked().items():
            are_maps = marks.is_map(value) and marks.is_map(tree.get(key))
            tree[key] = tree[key] | value if are_maps else value
        return save(access, name, old.extends if extends is None else extends, tree)


def revise(profile: Profile, extends: str, tree: Tree, *, imported: bool = False) -> list[str]:
    """Changes the profile in memory, and says how. An import may hide a secret that we lack."""
    texts.check_size(len(json.dumps(tree)))
    tree = marks.restored(tree, profile.options, may_lack=imported)
    changes = ["add"] * profile._state.adding
    if extends != profile.extends:
        changes.append(f"extend {extends or 'nothing'}")
    changes += changes_between(profile.options, tree)
    profile.extends, profile.options = extends, tree
    profile.version += bool(changes)
    return changes


def remove(access: Access, name: str) -> None:
    """Its nodes stay."""
    with changing(access):
        profiles = resolving.profiles_of(access.network)
        profile = resolving.named(profiles, name)
        if heirs := [each.name for each in profiles.values() if each.extends == name]:
            some = ", ".join(heirs[:8]) + "…" * bool(heirs[8:])
            raise Refused(f"The profile {name} cannot be removed while others extend it: {some}.")
        profile.delete()
        access.audit("profile.remove", name)
