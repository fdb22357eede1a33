"""Names that mean a thing of the stack itself, which no listing of the provider need have."""

from collections.abc import Mapping
from typing import Any

from nodes.drivers.contract import Handler, Offer
from nodes.drivers.kinds import Flavor, KeyPair, Network, Offering, Size, Spec, Subnet
from nodes.names import Names
from stacks.language.values import LATER
from stacks.resources.base import Made

OFFERED_AS: Mapping[type[Spec], Offering] = {
    Flavor: "flavor",
    KeyPair: "key",
    Network: "network",
    Subnet: "subnet",
}


class OwnNames:
    def __init__(self, names: Names, handlers: Mapping[str, Handler[Any]]) -> None:
        self._names = names
        self._handlers = handlers
        self._meanings: dict[tuple[Offering, str], Mapping[str, Any]] = {}

    def add(self, kind: type[Spec], made: Made) -> None:
        if (what := OFFERED_AS.get(kind)) is None:
            return
        name = made.spec.get("name", made.id)
        meaning: Mapping[str, Any] = {"value": name if what == "key" else made.id}
        if what == "flavor" and "size" in made.spec:
            meaning = self._flavor(name, Size(**made.spec["size"]))
        self._meanings[what, made.id] = self._meanings[what, name] = meaning

    def meaning(self, what: Offering, name: str) -> Mapping[str, Any] | None:
        return {"value": name} if LATER in name else self._meanings.get((what, name))

    def _flavor(self, name: str, size: Size) -> Mapping[str, Any]:
        """Where a provider has flavors and cannot make one, it is the smallest that fits."""
        borrowed = self._names.has_flavors and self._handlers[Flavor.kind].makes_nothing
        offer = self._names.smallest_for(size) if borrowed else None
        return self._names.meaning("flavor", offer or Offer(name, size=size))
