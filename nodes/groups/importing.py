"""Brings a network into line with a definition, all or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction
from pydantic import ValidationError

from nodes import providers
from nodes.drivers import DRIVERS
from nodes.groups import actions, marks, texts
from nodes.groups.editing import Edits, changes_between
from nodes.groups.exporting import keyed_nodes, marked_options
from nodes.groups.layers import Owner, own_groups, title_of
from nodes.groups.marks import Tree
from nodes.groups.nesting import Nesting
from nodes.groups.schema import Definition, GroupPart, NodePart, ProviderPart
from nodes.machines import definition as machines
from nodes.models import Provider
from nodes.profiles import definition as profiles
from nodes.provisioning import definition as provisioning
from nodes.ssh.keys import check_public
from project.documents.diagnostics import Refusal, did_you_mean
from project.documents.document import Document
from project.errors import Conflict, Refused
from project.networks.access import Access
from project.networks.models import Network, Role


def read(file: str, data: bytes) -> Definition:
    tree = texts.read(file, data, layers_under="settings", is_text=profiles.is_text)
    if "stackyard_network" not in tree:
        raise Refused(f'{file} is no network\'s definition, which has "stackyard_network: 1".')
    try:
        return Definition.model_validate(tree)
    except ValidationError as error:
        fault, root = error.errors()[0], Document(file, data).root
        path = tuple(step for step in fault["loc"] if step != "[key]")
        for step in path:
            root = root.key(step)
        raise Refusal(root.error(f"{marks.dotted(path)}: {fault['msg']}.")) from None


def preview(access: Access, definition: Definition) -> list[str]:
    """It is the import itself, undone, so the two cannot differ."""
    with actions.changing(access, Role.ADMIN):
        changes = list(_load(access, definition))
        transaction.set_rollback(True)
    return changes


def apply(access: Access, definition: Definition, shown: Sequence[str] | None = None) -> list[str]:
    """`shown` is the preview that the person agreed to."""
    with actions.changing(access, Role.ADMIN):
        changes = list(_load(access, definition))
        if shown not in (None, changes):
            raise Conflict("The network has changed since the preview, so nothing was imported.")
        access.audit("network.import", access.network.name, f"changes: {len(changes)}")
    return changes


def _load(access: Access, definition: Definition) -> Iterator[str]:
    network, description = access.network, definition.description
    others = Network.objects.filter(id=network.id).exclude(description=description or "")
    if description is not None and others.update(description=description):
        yield f"network {network}: describe as {description}"
    yield from _settings(access, {network: definition.settings})
    yield from _keys(access, definition.keys)
    for name, part in definition.providers.items():
        yield from _provider(access, name, part)
    yield from _groups(
        access, {name: part or GroupPart() for name, part in definition.groups.items()}
    )
    yield from machines.load(access, {"machines": definition.machines})
    yield from (
        f"provisioning: {each}" for each in provisioning.load(access, definition.provisioning)
    )
    yield from profiles.load(access, definition.profiles)
    yield from _nodes(access, definition.nodes)


@contextmanager
def _about(title: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Refused(f"{title}: {refusal}") from None


def _settings(access: Access, trees: Mapping[Owner, Tree | None]) -> Iterator[str]:
    edits = Edits(access, trees)
    for owner, tree in trees.items():
        with _about(title := title_of(owner)):
            changes = [] if tree is None else edits.replace(owner, tree, imported=True)
        yield from (f"{title}: {change}" for change in changes)
    edits.store()


def _keys(access: Access, keys: dict[str, str]) -> Iterator[str]:
    for name, text in keys.items():
        try:
            public = {"public_key": check_public(text)}
        except ValueError as error:
            raise Refused(f"key {name}: {error}") from None
        key, is_new = access.network.key_pairs.get_or_create(
            name=name, is_management=False, defaults=public
        )
        if is_new:
            access.audit("key.add", name)
            yield f"key {name}: add"
        elif key.public_key.split()[:2] != public["public_key"].split()[:2]:
            raise Refused(f"key {name}: This network has another key of that name.")


def _provider(access: Access, name: str, part: ProviderPart) -> Iterator[str]:
    title, network = f"provider {name}", access.network
    if part.driver not in DRIVERS:
        hint = did_you_mean(part.driver, DRIVERS)
        raise Refused(f'{title}: There is no driver "{part.driver}".{hint}')
    stored = network.providers.filter(name=name).first()
    provider = stored or Provider(network=network, name=name, driver=part.driver)
    if provider.driver != part.driver:
        raise Refused(f"{title}: Its driver is {provider.driver}, and cannot change.")
    if part.options is not None or not stored:
        with _about(title):
            yield from (
                f"{title}: {each}" for each in _options(access, provider, part.options or {})
            )
    if not provider._state.adding:
        yield from (f"{title}: {each}" for each in _names(access, provider, part))
        yield from _settings(access, {provider: part.settings})


def _options(access: Access, provider: Provider, given: Tree) -> list[str]:
    is_new, old = provider._state.adding, marked_options(provider)
    new = marks.with_secrets_of(old, marks.restored(given, old, may_lack=True))
    lacking = [name for name, value in new.items() if marks.is_unset(value)]
    options = marks.revealed({name: value for name, value in new.items() if name not in lacking})
    if options == provider.settings and not is_new:
        return []
    needs = f"needs its secret {', '.join(lacking)}"
    try:
        providers.save(access, provider, options)
    except providers.BadSettings:
        if not (is_new and lacking):
            raise
        return [f"skip, since it {needs}. Add it by hand, and import again"]
    changes = list(changes_between(old, marked_options(provider)))
    return ["add"] * is_new + changes + [needs] * bool(lacking)


def _names(access: Access, provider: Provider, part: ProviderPart) -> Iterator[str]:
    for what, aliases in part.aliases.items():
        for pattern, target in aliases.items():
            if not provider.aliases.filter(what=what, pattern=pattern, target=target).exists():
                provider.aliases.update_or_create(
                    what=what, pattern=pattern, defaults={"target": target}
                )
                yield f"let the {what} {pattern} mean {target}"
    for name, image in part.images.items():
        if not provider.images.filter(name=name, **image.model_dump()).exists():
            # The host's engine pulls a container's image, from wherever the reference says.
            providers.require_set_up(access, provider.driver)
            provider.images.update_or_create(name=name, defaults=image.model_dump())
            yield f"let the image {name} be {image.reference}"


def _groups(access: Access, parts: dict[str, GroupPart]) -> Iterator[str]:
    network, before = access.network, Nesting(access.network.id)
    groups = before.groups | {each.name: each for each in actions.ensure(network.id, list(parts))}
    for name, part in parts.items():
        if name not in before.groups:
            yield f"group {name}: add"
        if part.holds is not None and (holds := sorted(set(part.holds))) != before.holds[name]:
            with _about(f"group {name}"):
                groups[name].holds.set([actions.group_named(network, each) for each in holds])
            yield f"group {name}: hold {', '.join(holds) or 'no group'}"
    yield from _settings(access, {groups[name]: part.settings for name, part in parts.items()})
    Nesting(network.id)


def _nodes(access: Access, parts: dict[str, NodePart]) -> Iterator[str]:
    nodes = keyed_nodes(access.network)
    before, moved = own_groups(nodes.values()), {}
    for key, part in parts.items():
        if not (node := nodes.get(key)):
            yield f"node {key}: skip, since this network has no such node"
        elif part.groups is not None and part.groups != before[node.id]:
            with _about(f"node {key}"):
                actions.check_names(part.groups)
            moved[node] = part.groups
            yield f"node {node}: put in {', '.join(part.groups or ['no group'])}"
    actions.set_groups_of_each(access, moved)
    known = [key for key in parts if key in nodes]
    yield from _settings(access, {nodes[key]: parts[key].settings for key in known})
