from tests.fixtures.templates import param, two_tier, volume
from tests.fixtures.yard import Yard, hot


def test_a_volume_shows_its_node_and_stack_and_its_snapshot_stays(yard, operator):
    assert "No volumes yet" in operator.get("volumes/")
    yard.deploy(two_tier())
    assert "1 GiB in use db /dev/vdb simulator" in operator.get("volumes/")
    yard.delete()
    assert "data-final" in operator.get("volumes/")
    assert "Left behind Destroy…" in operator.text


def test_a_public_address_shows_the_node_that_it_points_at(yard, viewer):
    yard.deploy(two_tier())
    address = yard.stack().nodes.get(name="web").public_address
    assert f"{address} {yard.ids()['address']} in use web" in viewer.get("addresses/")


def test_neither_a_secret_name_nor_another_networks_volume_shows(yard, viewer):
    hidden = {"name": {"type": "string", "hidden": True}}
    yard.deploy(hot({"data": volume(param("name"))}, parameters=hidden), {"name": "planted"})
    Yard("other").deploy(hot({"data": volume("foreign")}))
    assert "******" in viewer.get("volumes/")
    assert "planted" not in viewer.html
    assert "foreign" not in viewer.html
