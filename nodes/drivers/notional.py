"""For a kind that a provider has no need of, such as a role anywhere but on AWS."""

from collections.abc import Mapping, Sequence

from nodes.drivers.contract import Facts, Handler, Marker, S, Thing
from nodes.drivers.kinds import InstanceProfile, Policy, Role, Spec


class Notional(Handler[S]):
    """Makes nothing. The resource gets an id, and the plan shows the note."""

    makes_nothing = True

    def __init__(self, kind: type[S], note: str = "") -> None:
        self.note = note
        self.honours = frozenset(kind.model_fields)
        self.updatable = frozenset() if kind.is_link else self.honours - {*kind.refers, "size"}

    def create(self, spec: S, marker: Marker) -> Thing:
        return self.update(f"{spec.kind.replace('_', '-')}-{marker.attempt[:17]}", spec)

    def update(self, thing_id: str, spec: S) -> Thing:
        return Thing(thing_id, facts=Facts())

    def find(self, spec: S, marker: Marker) -> None:
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {thing_id: Thing(thing_id) for thing_id in ids}

    def delete(self, thing_id: str) -> None:
        return None


def grants_nothing() -> dict[str, Handler[Spec]]:
    """The handlers for AWS's roles, on any other provider."""
    kinds: list[type[Spec]] = [Role, Policy, InstanceProfile]
    return {kind.kind: Notional(kind, "Away from AWS, it grants nothing.") for kind in kinds}
