"""What an entry would change in Stackyard's list, and in a provider's."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final, Literal

from django.core.exceptions import ValidationError

from nodes.drivers.contract import Definition
from nodes.flavors import rules, uses
from nodes.flavors.entries import Entry
from nodes.models import Flavor, Provider
from nodes.states.state import Outcome
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.models import Network

Changes = dict[str, dict[Literal["old", "new"], Any]]
DONE: Final = {"create": "Created", "update": "Updated", "remove": "Removed"}
HERE: Final = "in Stackyard"


@dataclass
class Change:
    """At one place. `old` and `new` are a flavor's fields, or None where there is none."""

    old: dict[str, Any] | None
    new: dict[str, Any] | None

    def __bool__(self) -> bool:
        return self.old != self.new

    @property
    def verb(self) -> str:
        return "create" if self.old is None else "remove" if self.new is None else "update"

    def told(self, place: str, test: bool = False) -> list[str]:
        """A sentence, or none."""
        words = f"Would {self.verb} it" if test else DONE[self.verb]
        return [f"{words} {place}."] if self else []

    @property
    def fields(self) -> Changes:
        old, new = self.old or {}, self.new or {}
        return {
            key: {"old": old.get(key), "new": new.get(key)}
            for key in old | new
            if old.get(key) != new.get(key)
        }


@dataclass
class Plan:
    name: str
    flavor: Flavor | None
    """As it is to be. If it is to go, as it is."""
    here: Change
    networks: list[Network] = field(default_factory=list)
    there: Change = field(default_factory=lambda: Change(None, None))
    makes_up_id: bool = False

    def store(self) -> None:
        """After a wait, in which somebody may have changed it or taken the name."""
        if self.flavor and self.here.new:
            stored = Flavor.objects.filter(pk=self.flavor.pk).first()
            if (stored and stored.as_json()) != self.here.old:
                raise Refused(f"Somebody has changed it {HERE} meanwhile. Try again.")
            self.flavor.clean()
        store([self])

    def outcome(self, provider: Provider | None, test: bool) -> Outcome:
        said = self.here.told(HERE, test) + self.there.told(f"on {provider}", test)
        changes = self.here.fields | {f"provider.{k}": v for k, v in self.there.fields.items()}
        if test and self.makes_up_id:  # The real run makes up another.
            changes = {k: v for k, v in changes.items() if k not in ("id", "provider.id")}
        quiet = "Already absent." if self.here.new is None else "Already as wanted."
        result = None if test and said else True
        return Outcome(
            name=self.name, result=result, changes=changes, comment=" ".join(said) or quiet
        )


def store(plans: Sequence[Plan]) -> None:
    """In the transaction in which they were made, since `Flavor.save` is not there to check."""
    changed = [(plan.flavor, plan) for plan in plans if plan.flavor and plan.here]
    if going := [flavor.pk for flavor, plan in changed if not plan.here.new]:
        Flavor.objects.filter(pk__in=going).delete()
    kept = [(flavor, plan.networks) for flavor, plan in changed if plan.here.new]
    flavors, listed = [flavor for flavor, _ in kept], Flavor.networks.through
    listed.objects.filter(flavor__in=[each.pk for each in flavors if each.pk]).delete()
    Flavor.objects.bulk_create(
        flavors, update_conflicts=True, unique_fields=["pk"], update_fields=rules.CHANGEABLE
    )
    listed.objects.bulk_create(
        listed(flavor=flavor, network=each) for flavor, networks in kept for each in set(networks)
    )


def failure(name: str, error: Exception, *done: str) -> Outcome:
    words = "; ".join(error.messages) if isinstance(error, ValidationError) else str(error)
    return Outcome(name=name, result=False, changes={}, comment=" ".join((*done, words)))


class Catalogue:
    """The flavors of one provider, or the site-wide ones."""

    def __init__(self, provider: Provider | None) -> None:
        self.provider = provider
        stored = Flavor.objects.filter(provider=provider).prefetch_related("networks")
        self._stored = stored.select_related("provider__network")
        self._flavors = {each.name: each for each in self._stored}
        self._networks = {each.name: each for each in Network.objects.all()}
        self._ids = {each.flavor_id: each for each in self._flavors.values()}
        """As they will be after the plans so far."""

    @cached_property
    def _in_use(self) -> dict[Flavor, str]:
        return uses.why_kept(self._flavors.values())

    def plan(self, entry: Entry, listed: Definition | None = None) -> Plan:
        """A new flavor takes what the entry leaves out from the one that the provider has `listed`.

        Raises Refused or ValidationError.
        """
        stored = self._flavors.get(entry.name)
        old = stored.as_json() if stored else None
        if entry.ensure == "absent":
            if stored and stored in self._in_use:
                raise Refused(self._in_use[stored])
            self._ids.pop(stored.flavor_id if stored else "", None)
            return Plan(entry.name, stored, Change(old, None))
        wanted = (old or (fields_of(listed) if listed else {})) | entry.fields
        if missing := [each for each in ("ram", "vcpus") if each not in wanted]:
            raise Refused(f"A new flavor needs {' and '.join(missing)}.")
        flavor = copy(stored) or Flavor(name=entry.name, provider=self.provider)
        names = wanted.pop("networks", None)
        for key, value in wanted.items():
            setattr(flavor, Flavor.column(key), value)
        if names is None:
            names = [self.provider.network.name] if self.provider and not flavor.is_public else []
        flavor.flavor_id = flavor.flavor_id or rules.new_id()
        plan = Plan(entry.name, flavor, Change(old, flavor.as_json() | {"networks": names}))
        plan.makes_up_id = "id" not in wanted
        if plan.here:
            flavor.clean_fields(["provider"])
            flavor.check_against(stored, filter(None, [self._ids.get(flavor.flavor_id)]))
            plan.networks = list(map(self._network, names))
            flavor.check_access(plan.networks)
            plan.here.new = flavor.as_json() | {"networks": names}
            self._ids[flavor.flavor_id] = flavor
        return plan

    def plan_afresh(self, entry: Entry, listed: Definition | None = None) -> Plan:
        """For a job, during which somebody may change a flavor that it has yet to reach."""
        if stale := self._flavors.pop(entry.name, None):
            self._ids.pop(stale.flavor_id, None)
        for each in self._stored.filter(name=entry.name):
            self._flavors[each.name] = self._ids[each.flavor_id] = each
        return self.plan(entry, listed)

    def _network(self, name: str) -> Network:
        if name not in self._networks:
            raise Refused(f'There is no network "{name}".{did_you_mean(name, self._networks)}')
        return self._networks[name]


def fields_of(listed: Definition) -> dict[str, Any]:
    return listed.model_dump(exclude={"name", "of_a_stack"})


class Listing:
    """The flavors that a provider has."""

    def __init__(self, provider: Provider, flavors: Iterable[Definition]) -> None:
        self._provider = provider
        self.by_name = {each.name: each for each in flavors}
        self._names = {each.id: name for name, each in self.by_name.items()}

    def change(self, name: str, wanted: Mapping[str, Any] | None, id_matters: bool) -> Change:
        """Raises Refused for a clash. An id that Stackyard made up gives way to the provider's."""
        listed = self.by_name.get(name)
        if listed and listed.of_a_stack:
            raise Refused(f"On {self._provider} it belongs to a stack, which alone changes it.")
        old = fields_of(listed) if listed else None
        if wanted is None:
            return Change(old, None)
        new = {key: value for key, value in wanted.items() if key != "networks"}
        if old is None:
            if owner := self._names.get(new["id"]):
                raise Refused(f'On {self._provider} the id "{new["id"]}" belongs to "{owner}".')
            return Change(None, new)
        new["id"] = new["id"] if id_matters else old["id"]
        if clashes := [key for key in rules.FIXED if old[key] != new[key]]:
            raise Refused(
                "; ".join(
                    f"{rules.read_only(key)}: {self._provider} has {old[key]}, not {new[key]}"
                    for key in clashes
                )
            )
        return Change(old, new)
