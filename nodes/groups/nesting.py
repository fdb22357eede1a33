"""Which groups hold which."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from nodes.groups.models import Group
from project.errors import Refused


class Nesting:
    """A network's groups, by name. Raises Refused if they go in a circle."""

    def __init__(self, network_id: int) -> None:
        self.groups = {each.name: each for each in Group.objects.filter(network=network_id)}
        self.holds: dict[str, list[str]] = defaultdict(list)
        self.held_by: dict[str, list[str]] = defaultdict(list)
        links = Group.holds.through.objects.filter(from_group__network=network_id)
        for holder, held in sorted(links.values_list("from_group__name", "to_group__name")):
            self.holds[holder].append(held)
            self.held_by[held].append(holder)
        try:
            TopologicalSorter(self.held_by).prepare()
        except CycleError as error:
            circle = " holds ".join(error.args[1])
            raise Refused(f"Groups cannot go in a circle: {circle}.") from None

    def within(self, name: str) -> list[Group]:
        """The group and all that it holds, however deep."""
        return self._walk([name], self.holds)

    def around(self, names: Sequence[str]) -> list[Group]:
        """These groups in order, each after all that hold it."""
        return self._walk(names, self.held_by)

    def _walk(self, names: Sequence[str], links: Mapping[str, Iterable[str]]) -> list[Group]:
        done: dict[str, Group] = {}
        path = [("", iter(names))]
        while path:
            name, ahead = path[-1]
            if following := next((each for each in ahead if each not in done), None):
                path.append((following, iter(links.get(following, ()))))
            elif path.pop()[0]:
                done[name] = self.groups[name]
        return list(done.values())
