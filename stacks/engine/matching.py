"""Matches what a template wants with what the stack has. The plan and the deploy both decide here,
so they cannot disagree but for values that the plan does not know yet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

from django.conf import settings
from pydantic import ValidationError

from nodes.assets import compare
from nodes.drivers.contract import Handler
from nodes.drivers.kinds import Server, Spec
from nodes.models import Asset, Provider
from nodes.names import Names, Pinned, Resolution
from nodes.reach import kept
from nodes.reach.settings import CloudSettings
from project.jobs.masking import Masker
from stacks.engine.diff import Difference, differences, same
from stacks.engine.own_names import OwnNames
from stacks.engine.records import Declared, Records, Version
from stacks.engine.secrecy import marked_again
from stacks.language.composites.groups import Group
from stacks.language.schema import Schema
from stacks.language.scope import Definition
from stacks.language.values import LATER, UNKNOWN, Value, marked_like, revealed
from stacks.resources import TYPES
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Made, NotYet, Surroundings, Type

USABLE = (Asset.State.CREATING, Asset.State.READY, Asset.State.UPDATING)
COMPOSITE = "composite"


class Composite(Type):
    """A nested stack or a group. It has nothing of its own: its members are matched by path."""

    schema = Schema("", open=True)


@dataclass(frozen=True)
class Target:
    """The provider, as data."""

    name: str
    handlers: Mapping[str, Handler[Any]]
    names: Names
    region: str
    signal_url: str
    simulated: bool = False
    """No node will send a signal, and none is waited for."""
    reach: CloudSettings | None = None

    @property
    def listener_url(self) -> str:
        is_kept = self.signal_url == kept.URL
        return f"http://127.0.0.1:{settings.SIGNAL_PORT}" if is_kept else self.signal_url

    @classmethod
    def of(cls, provider: Provider, pinned: Pinned | None = None) -> Self:
        driver = provider.connect()
        return cls(
            provider.name,
            driver.handlers,
            Names.of(provider, pinned),
            provider.region,
            driver.signal_url(settings.SIGNAL_PORT),
            driver.answers_signals,
            driver.reach,
        )


@dataclass
class Part:
    name: str
    resolution: Resolution
    asset: Asset | None = None
    """The one that fits, perhaps after a change in place."""
    former: Asset | None = None
    """Where none fits, the one that came closest."""
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)
    """The changed fields that the provider cannot change in place."""
    forgone: list[str] = field(default_factory=list)
    """Why some fields stay as they are, though the template says otherwise."""

    @property
    def spec(self) -> Spec:
        return self.resolution.spec

    @property
    def needs_work(self) -> bool:
        return not self.asset or self.asset.state != Asset.State.READY or bool(self.changes)


class Choice(NamedTuple):
    version: Version | None
    """The one to go on with. None when a new one is needed."""
    differences: list[Difference]
    """From the current version."""


def has_later(value: Any) -> bool:
    return LATER in str(value)


class Matcher:
    def __init__(self, records: Records, target: Target, stack_name: str, revisiting: bool) -> None:
        self.records = records
        self.target = target
        self.sizes: Mapping[str, int] = {}
        """What scaling groups are asked to become, by path."""
        self.tags: Mapping[str, str] = {}
        """The stack's own."""
        self._revisiting = revisiting
        self._by_path: dict[str, Instance] = {}
        self._by_reference: dict[tuple[str, type[Spec] | None], Instance] = {}
        self._own = OwnNames(target.names, target.handlers)
        self._around = Surroundings(
            stack_name,
            target.region,
            target.signal_url,
            lambda reference, kind=None: self._by_reference.get((reference, kind)),
            target.listener_url,
        )

    @staticmethod
    def type_of(definition: Definition) -> tuple[str, Type]:
        return (
            (COMPOSITE, Composite())
            if definition.composite
            else (definition.type, TYPES[definition.type])
        )

    @staticmethod
    def takes_time(definition: Definition) -> bool:
        kind = TYPES.get(definition.type)
        return kind is None or bool(kind.kind) or kind.finishes

    def new_name(self, path: str, version_id: str) -> str:
        """Fit for a host name, and unique through its end."""
        words = re.sub(r"[^A-Za-z0-9]+", "-", f"{self._around.stack_name}-{path}")
        return f"{words[:54].rstrip('-')}-{version_id[:8]}"

    def instance(self, kind: Type, declared: Declared, version: Version | None) -> Instance:
        it = Instance(kind, LATER, LATER, declared["properties"], self._around)
        it.metadata = declared.get("metadata", {})
        it.creation_policy = declared.get("creation_policy", {})
        if version:
            it.id, it.name, it.drawn = version["id"], version["name"], version["drawn"]
            it.before = version["declared"]["properties"]
        return it

    def place(self, definition: Definition, it: Instance) -> None:
        """Lets it see the resources that it waits for, and later ones see it."""
        self._by_path[definition.path] = it
        it.definition, it.needed = definition, partial(self._needed_by, definition)

    def _needed_by(self, definition: Definition) -> Iterator[Instance]:
        scope = definition.scope
        paths = (scope.resources[name].path for name in sorted(definition.needs))
        yield from (self._by_path[path] for path in paths if path in self._by_path)
        if isinstance(scope, Group):
            yield from self._needed_by(scope.owner)

    def answer(self, it: Instance, mask: Masker) -> Answer:
        if external := it.drawn.get("external"):
            it.made[MAIN] = Made(revealed(external["id"]), external["spec"], external["facts"])
        if external and not it.type.kind:
            return external["id"], {}
        reference, attributes = it.type.answer(it)
        if external:
            return external["id"], attributes
        if it.type.kind and (secret := it.main.facts.get("secret")):
            mask.add(secret)
        if it.type.kind and mask.secrets and attributes is not UNKNOWN:
            return marked_again(reference, mask), marked_again(dict(attributes), mask)
        return reference, attributes

    def publish(self, reference: Value, it: Instance) -> None:
        if MAIN in it.made and it.type.kind:
            self._own.add(it.type.kind, it.main)
            if it.main.id != LATER:
                self._by_reference[it.main.id, it.type.kind] = it
        if isinstance(text := revealed(reference), str):
            # A role and its profile, or a key and a group, may well have one name.
            self._by_reference[text, None] = self._by_reference[text, it.type.kind] = it

    def choose(self, path: str, type_name: str, kind: Type, declared: Declared) -> Choice:
        """The newest version that can become what is declared without being replaced. One that has
        no thing fits anything, so it gives way to an older one that has."""
        from_current, empty = None, None
        for version in reversed(self.records.versions(path)):
            found = self._differences(version, type_name, kind, declared)
            from_current = found if from_current is None else from_current
            if not any(difference.replaces for difference in found):
                if not kind.kind or "external_id" in declared or self._has_a_thing(version):
                    return Choice(version, from_current)
                empty = empty or version
        return Choice(empty, from_current or [])

    def _has_a_thing(self, version: Version) -> bool:
        usable = (a for a in self.records.assets_of(version["id"]) if a.state in USABLE)
        return any(asset.memo["part"] == MAIN and asset.outside_id for asset in usable)

    def _differences(
        self, version: Version, type_name: str, kind: Type, declared: Declared
    ) -> list[Difference]:
        if version["type"] != type_name:
            return [Difference("type", version["type"], type_name, replaces=True)]
        found = differences(version["declared"], declared, kind.schema)
        if "external_id" in declared:
            return [each._replace(replaces=each.name == "external id") for each in found]
        if kind.finishes:
            it = self.instance(kind, declared, version)
            if kind.spoilt(it):
                return [*found, Difference("a failed start", "failed", "anew", replaces=True)]
            found = [d._replace(replaces=d.replaces or kind.replaced_by(it, d.name)) for d in found]
        if not kind.kind or any(each.replaces for each in found):
            return found
        try:
            main = next(self.parts(self.instance(kind, declared, version)))
        except NotYet:
            # Which fields change is not known, so only a provider that can change all is safe.
            return [each._replace(replaces=not self._in_place(kind, each.name)) for each in found]
        by_name = {each.name: each for each in found}
        for name in main.fixed:
            source, (old, new) = kind.sources.get(name, name), main.changes[name]
            mark = partial(marked_like, declared["properties"].get(source))
            cause = Difference(source, mark(old), UNKNOWN if has_later(new) else mark(new))
            by_name[source] = by_name.get(source, cause)._replace(replaces=True)
        return list(by_name.values())

    def _in_place(self, kind: Type, name: str) -> bool:
        handler = self.target.handlers[kind.kind.kind] if kind.kind else None
        fields = {each for each, source in kind.sources.items() if source == name}
        return not handler or fields & handler.honours <= handler.updatable

    def parts(self, it: Instance) -> Iterator[Part]:
        """Put each part in `it.made` before asking for the next."""
        assets = self.records.assets_of(it.id)
        try:
            for name, spec in it.type.parts(it):
                if spec.kind not in self.target.handlers:
                    words = f"The provider {self.target.name} cannot make a {spec.kind}."
                    raise Invalid("", words.replace("_", " "), unsupported=True)
                own = [asset for asset in assets if asset.memo["part"] == name]
                yield self._match(it, name, self._tagged(spec), own)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            source = it.type.sources.get(str(first["loc"][0]), "") if first["loc"] else ""
            raise Invalid(
                source, f"{source or 'A property'} is not valid: {first['msg']}."
            ) from None

    def _tagged(self, spec: Spec) -> Spec:
        """Only where tags change in place, so that a stack's tags never replace a thing."""
        if self.tags and "tags" in self.target.handlers[spec.kind].updatable:
            return spec.model_copy(update={"tags": {**self.tags, **vars(spec)["tags"]}})
        return spec

    def _match(self, it: Instance, name: str, spec: Spec, assets: list[Asset]) -> Part:
        fits = [
            self._fit(it, name, spec, asset) for asset in reversed(assets) if asset.state in USABLE
        ]
        if best := min(
            (p for p in fits if not p.fixed), key=lambda p: len(p.changes), default=None
        ):
            return best
        part = Part(name, self.target.names.resolve(spec, {}, self._own.meaning))
        if fits:
            part.former, part.changes, part.fixed = fits[0].asset, fits[0].changes, fits[0].fixed
        elif assets:
            part.former = assets[-1]
        return part

    def _fit(self, it: Instance, name: str, spec: Spec, asset: Asset) -> Part:
        handler, present = self.target.handlers[spec.kind], asset.present
        # A volume that has grown must not block a rollback, or a change of something else.
        forgone = {
            each: reason
            for each, reason in compare.irreversible(asset, spec).items()
            if self._revisiting or _is_as_before(it, each)
        }
        spec = spec.model_copy(update={each: present[each] for each in forgone})
        if isinstance(asset.spec, Server):
            spec = spec.model_copy(update={"preparation": asset.spec.preparation})
        resolution = self.target.names.resolve(spec, asset.memo.get("asked", {}), self._own.meaning)
        found = compare.differences(present, resolution.spec)
        changes = {each: pair for each, pair in found.items() if each not in handler.ignored(spec)}
        fixed = [each for each in changes if each not in handler.updatable]
        return Part(name, resolution, asset, None, changes, fixed, list(forgone.values()))


def _is_as_before(it: Instance, spec_field: str) -> bool:
    source = it.type.sources.get(spec_field, "")
    return same(it.before.get(source), it.marked.get(source))
