"""Changes layers of settings, any number of them in a few queries."""

import json
from collections.abc import Iterable, Iterator

from nodes.groups import marks, texts
from nodes.groups.layers import Owner, layers_of, leaves, title_of
from nodes.groups.marks import Tree
from nodes.groups.models import Layer
from project.errors import Refused
from project.networks.access import Access


class Edits:
    """For use inside `changing`. Nothing is written before `store`."""

    def __init__(self, access: Access, owners: Iterable[Owner]) -> None:
        self.layers = layers_of(access.network, owners)
        self._access = access
        self._changes: dict[Owner, list[str]] = {}

    def replace(self, owner: Owner, tree: Tree, *, imported: bool = False) -> list[str]:
        """Keeps the secrets that `tree` hides, and says what changed. An import removes none."""
        layer = self.layers[owner]
        texts.check_size(len(json.dumps(tree)))
        if not marks.is_map(new := marks.marked(tree)):
            raise Refused("Settings are a map of names to values.")
        new = marks.restored(new, layer.tree, may_lack=imported)
        if imported:
            new = marks.with_secrets_of(layer.tree, new)
        if changes := list(changes_between(layer.tree, new)):
            layer.tree, layer.version = new, layer.version + 1
            self._changes[owner] = changes
        return changes

    def store(self) -> None:
        Layer.objects.bulk_create(
            [self.layers[owner] for owner in self._changes],
            update_conflicts=True,
            unique_fields=["pk"],
            update_fields=["tree", "version"],
        )
        records = [
            (title_of(owner)[:255], ", ".join(change.partition(":")[0] for change in changes))
            for owner, changes in self._changes.items()
        ]
        self._access.audit_each("settings.change", records)


def changes_between(old: Tree, new: Tree) -> Iterator[str]:
    def shown(value: object) -> str:
        return json.dumps(marks.masked(value), ensure_ascii=False, sort_keys=True)

    before, after = dict(leaves(old)), dict(leaves(new))
    for path, value in (before | after).items():
        name = marks.dotted(path)
        if path not in after:
            yield f"remove {name}"
        elif path not in before:
            yield f"add {name}: {shown(value)}{', which needs a value' * marks.is_unset(value)}"
        elif json.dumps(before[path], sort_keys=True) != json.dumps(value, sort_keys=True):
            is_hidden = any(marks.secrets_in(value))  # It may be the old value, newly marked.
            was = "" if is_hidden else f"{shown(before[path])} → "
            yield f"change {name}: {was}{shown(value)}"
