"""These hold the write lock, so they must not ask the database for each machine."""

from nodes.control.actions import forget
from nodes.groups import exporting, importing, layers
from nodes.machines import actions
from nodes.machines.importing import Import

COUNT, MOST_QUERIES = 150, 120


def test_many_machines_are_imported_forgotten_and_restored_in_few_queries(
    yard, django_assert_max_num_queries
):
    hosts = "".join(f"h{n} ansible_host=192.0.2.{n + 1} slot={n}\n" for n in range(COUNT))
    asked = Import(source=f"[web]\n{hosts}", user="ops", key="default", jump="ada@198.51.100.1")
    with django_assert_max_num_queries(MOST_QUERIES):
        actions.add(yard.access, asked)
    exported = exporting.export(yard.access)
    with django_assert_max_num_queries(MOST_QUERIES):
        forget(yard.access, ["web"])
    assert not yard.network.nodes.exists()
    assert yard.network.audit_records.filter(action="node.forget").count() == COUNT
    with django_assert_max_num_queries(MOST_QUERIES):
        importing.apply(yard.access, importing.read("network.yaml", exported.encode()))
    assert exporting.export(yard.access) == exported
    node = yard.network.nodes.get(name="h7")
    assert layers.settings_of([node])[node.id].values == {"slot": 7}
