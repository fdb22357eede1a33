"""Puts the operations of all nodes and relationships in order."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Final

from stacks.language.tosca.topology.model import COMPUTE, FLOATING_IP, NETWORK, PORT, Link, Node
from stacks.language.tosca.translation.deployments import Deployments, Step
from stacks.language.tosca.translation.functions import Functions
from stacks.language.tosca.translation.sheet import distinct

_RISE: Final = ("prepare", "create", "before", "configure", "after", "start", "add")
_FALL: Final = ("remove", "stop", "delete")
_CONFIGURE: Final = {
    "pre_configure_target": ("TARGET", "before"),
    "pre_configure_source": ("SOURCE", "before"),
    "post_configure_target": ("TARGET", "after"),
    "post_configure_source": ("SOURCE", "after"),
    "add_source": ("TARGET", "add"),
    "add_target": ("SOURCE", "add"),
    "target_changed": ("SOURCE", "add"),
    "remove_source": ("TARGET", "remove"),
    "remove_target": ("SOURCE", "remove"),
}
"""The end of the relationship on whose host each runs, and its stage."""


class Lifecycle:
    def __init__(self, functions: Functions) -> None:
        self._draft = functions.draft
        self._deployments = Deployments(functions)
        self._stages: dict[Node, dict[str, list[Step]]] = defaultdict(lambda: defaultdict(list))
        self._ready: dict[Node, list[str]] = {}
        """What those that require the node wait for."""
        self._last_to_go: dict[Node, list[str]] = {}
        """What must outlast the teardown of those that require the node."""

    def add_operations(self) -> None:
        for node in self._draft.nodes:
            stages = self._stages[node]
            stages["prepare"] += self._deployments.preparations(node) if node.artifacts else ()
            for word in (each for each in (*_RISE, *_FALL) if each in node.operations):
                if step := self._deployments.operation(f"{node.name}_{word}", word, node):
                    stages[word].append(step)
            for link in node.links:
                if link.relationship.operations:
                    self._add_relationship(link)

    def put_in_order(self) -> None:
        self._deployments.connect_outputs()
        for node in self._draft.topology.order:
            self._order(node)

    def _add_relationship(self, link: Link) -> None:
        operations = link.relationship.operations
        for number, word in enumerate(each for each in _CONFIGURE if each in operations):
            end, stage = _CONFIGURE[word]
            asked = operations[word].host
            on = (
                link.target
                if (asked if asked in ("SOURCE", "TARGET") else end) == "TARGET"
                else link.source
            )
            label = "connect" if number == 0 and stage == "before" else word
            name = f"{link.source.name}_{link.target.name}_{label}"
            if step := self._deployments.operation(name, word, on, link):
                # The source starts after the target, so only what needs nothing of the source
                # can have a place among the target's own operations.
                early = (
                    on is link.target and stage in ("before", "after") and not step.reads_outputs
                )
                self._stages[link.target if early else link.source][stage].append(step)

    def _order(self, node: Node) -> None:
        draft, stages = self._draft, self._stages[node]
        required = distinct(name for link in node.links for name in self._ready[link.target])
        draft.shapes.spend(len(required), node.place)
        own = draft.copies.get(node, [])
        for name in own:
            draft.sheet.resources[name].depends_on += self._for_resource(node, required)
        before = [*own, *draft.attachments.get(node, ())] if own else required
        last: list[str] = []
        last_own = before  # Said again, so that the order of its own operations shows.
        for stage in filter(stages.get, _RISE):
            is_own = stage in node.operations
            for step in stages[stage]:
                step.after([*last_own, *last] if is_own else last or before)
            last = _names(stages[stage])
            last_own = last if is_own else last_own
        self._ready[node] = [*own, *last] if last else before
        self._order_teardown(node)

    def _for_resource(self, node: Node, required: list[str]) -> list[str]:
        """A port comes before the server that it is bound to, and a reference needs no more."""
        if not node.type.is_a(PORT, FLOATING_IP):
            return required
        others = (link.target for link in node.links)
        return [
            name
            for each in others
            if not each.type.is_a(COMPUTE, NETWORK, PORT)
            for name in self._ready[each]
        ]

    def _order_teardown(self, node: Node) -> None:
        """Resources are removed in reverse, so what must run last comes first here."""
        outlasting = distinct(name for link in node.links for name in self._last_to_go[link.target])
        self._draft.shapes.spend(len(outlasting), node.place)
        for steps in filter(None, map(self._stages[node].get, reversed(_FALL))):
            for step in steps:
                step.after([*self._ready[node], *outlasting])
            outlasting = _names(steps)
        self._last_to_go[node] = outlasting


def _names(steps: Iterable[Step]) -> list[str]:
    return [name for step in steps for name in step.names]
