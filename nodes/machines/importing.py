"""Works out what an import would add, and adds it."""

from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

from nodes.groups import actions as groups
from nodes.groups.editing import Edits
from nodes.groups.layers import Owner
from nodes.groups.models import ADDED
from nodes.machines import formats, logins, store
from nodes.machines.entries import Entry, SignIn
from nodes.machines.listing import Listing, on_line
from nodes.machines.models import Login
from nodes.models import Node, Provider
from project.networks.access import Access


class Import(SignIn):
    source: str
    """A list, an OpenSSH config or an Ansible inventory."""
    format: formats.Format = "auto"
    provider: str = ""
    leasable: bool = False
    groups: list[str] = []


@dataclass
class Preview:
    provider: Provider
    listing: Listing
    rows: list[tuple[Entry, logins.Draft]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unpinned: str = ""
    """A warning, if a known_hosts was given and leaves out any of them."""

    def report(self) -> dict[str, Any]:
        machines = [
            {
                "name": entry.name,
                **{
                    name: getattr(draft.login, name) for name in ("address", "port", "user", "sudo")
                },
                "jump": f"{draft.login.jump_user}@{draft.jump}" if draft.jump else "",
                "host_key": draft.fingerprint,
                "groups": entry.groups,
                "settings": sorted(entry.settings),
            }
            for entry, draft in self.rows
        ]
        return {"provider": self.provider.name, "machines": machines, "notes": self.notes}


def preview(access: Access, asked: Import, listing: Listing, smith: logins.Locksmith) -> Preview:
    """Stores nothing. Raises Refused."""
    groups.check_names([*listing.groups, *asked.groups])
    found = Preview(store.provider_of(access.network, asked.provider), listing)
    places = logins.places(Login.objects.filter(asset__provider__network=access.network))
    names = set(
        access.network.nodes.filter(provider=found.provider.id).values_list("name", flat=True)
    )
    for entry in listing.entries:
        with on_line(entry.line):
            draft = smith.draft(entry)
            if same := places.get(place := draft.place):
                why = "it is there already" if same == entry.name else f"it is the same as {same}"
                listing.note(entry.line, f"{entry.name} is left out: {why}.")
                continue
            if entry.name in names:
                raise ValueError(f'Another machine of {found.provider} is called "{entry.name}".')
        names.add(places.setdefault(place, entry.name))
        entry.groups = list(dict.fromkeys([ADDED, *asked.groups, *entry.groups]))
        found.rows.append((entry, draft))
    found.notes = [*listing.notes, *smith.known_hosts.notes[:20], *_changes(found)]
    if asked.known_hosts.strip() and (bare := [e.name for e, x in found.rows if not x.host_key]):
        names_of = shorten(", ".join(bare), 200, placeholder=" …")
        found.unpinned = f"Not in known_hosts, so pinned at first contact: {names_of}."
        found.notes.append(found.unpinned)
    return found


def _changes(found: Preview) -> list[str]:
    """Settings that reach beyond the new machines."""
    layers = {f"the provider {found.provider}": found.listing.settings}
    layers |= {f"the group {name}": each.settings for name, each in found.listing.groups.items()}
    return [f"Settings of {who}: {', '.join(tree)}." for who, tree in layers.items() if tree]


def carry_out(access: Access, found: Preview, *, leasable: bool) -> list[Node]:
    """The caller holds a transaction."""
    provider, listing = found.provider, found.listing
    if provider._state.adding:
        provider.save()
    drafts = {entry.name: draft for entry, draft in found.rows}
    nodes = store.enrol(provider, drafts, leasable=leasable)
    entries = {node: entry for node, (entry, _) in zip(nodes, found.rows, strict=True)}
    groups.join_each(access.network.id, {node.id: each.groups for node, each in entries.items()})
    settings: dict[Owner, dict[str, Any]] = {node: each.settings for node, each in entries.items()}
    settings[provider] = listing.settings
    for group in groups.ensure(access.network.id, list(listing.groups)):
        given = listing.groups[group.name]
        if given.holds:
            groups.add(access, group.name, holds=given.holds)
        settings[group] = given.settings
    edits = Edits(access, [owner for owner, tree in settings.items() if tree])
    for owner, layer in edits.layers.items():
        edits.replace(owner, layer.tree | settings[owner])
    edits.store()
    return nodes
