"""Values that stacks of one network share. One that is in use can neither change nor go."""

from collections.abc import Collection, Iterator, Mapping

from project.jobs.run import Failure
from stacks.engine.diff import same
from stacks.language.values import Value
from stacks.models import Export, Stack

MOST_NAME = 255


class Exports:
    def __init__(self, network_id: int, stack_id: object) -> None:
        rows = (
            Export.objects.filter(network=network_id)
            .select_related("stack")
            .defer("stack__outputs")
        )
        self._own: dict[str, Export] = {}
        self._others: dict[str, Export] = {}
        for row in rows.prefetch_related("importers"):
            (self._own if row.stack_id == stack_id else self._others)[row.name] = row

    @property
    def importable(self) -> dict[str, Value]:
        return {name: row.value for name, row in self._others.items()}

    def problems(self, wanted: Mapping[str, Value]) -> Iterator[str]:
        if not all(len(name) <= MOST_NAME and name.isprintable() for name in wanted):
            yield f"An export's name has up to {MOST_NAME} characters, and no control character."
        for name in wanted.keys() & self._others.keys():
            yield f'The stack {self._others[name].stack} already exports "{name}".'
        for name, row in self._own.items():
            importers = ", ".join(stack.name for stack in row.importers.all())
            if importers and not (name in wanted and same(row.value, wanted[name])):
                what = "change" if name in wanted else "go"
                yield f'The export "{name}" cannot {what} while it is imported by {importers}.'

    def hold(self, stack: Stack, names: Collection[str]) -> None:
        """Registers imports, in a transaction. The lock orders this against the exporter's next
        deploy: either that sees the import, or this sees that it has begun."""
        for name in sorted(names):
            seen = self._others.get(name)
            exporter = seen and Stack.objects.select_for_update().filter(id=seen.stack_id).first()
            now = Export.objects.filter(network=stack.network_id, name=name).first()
            if now and now.importers.filter(id=stack.id).exists():
                continue
            if not (seen and now and exporter) or exporter.in_progress or now.value != seen.value:
                raise Failure(f'The stack that exports "{name}" is changing. Try again after it.')
            now.importers.add(stack)


def publish(stack: Stack, wanted: Mapping[str, Value]) -> None:
    stack.exports.exclude(name__in=wanted).delete()
    for name, value in wanted.items():
        row, _ = Export.objects.get_or_create(
            network_id=stack.network_id, name=name, defaults={"stack": stack}
        )
        if row.stack_id != stack.id:
            raise Failure(f'The stack {row.stack} already exports "{name}".')
        row.value = value
        row.save()
