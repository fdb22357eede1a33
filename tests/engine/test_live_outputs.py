from tests.fixtures.templates import attachment, attr, outputs, ref, resource, server, volume
from tests.fixtures.yard import hot


def test_an_output_follows_a_volume_from_server_to_server(yard):
    def template(**links):
        shown = outputs(status=attr("data", "status"), on=attr("data", "attachments_list"))
        return hot(
            {"a": server("a"), "b": server("b"), "data": volume("data"), **links}, outputs=shown
        )

    for name in "ab":
        shown = yard.deploy(template(mount=attachment("data", name)))
        assert (shown["status"], [each["server_id"] for each in shown["on"]]) == (
            "in-use",
            [yard.ids()[name]],
        )
    assert yard.deploy(template()) == {"status": "available", "on": []}


def test_an_output_follows_a_public_address_and_no_resource_is_replaced_for_it(yard):
    resources = {
        "web": server("web"),
        "reader": server("reader", user_data=attr("web", "accessIPv4")),
        "address": resource("OS::Nova::FloatingIP", {}),
        "door": resource(
            "OS::Nova::FloatingIPAssociation",
            {"floating_ip": ref("address"), "server_id": ref("web")},
        ),
    }
    template = hot(
        resources, outputs=outputs(web=attr("web", "accessIPv4"), ip=attr("address", "ip"))
    )
    shown = yard.deploy(template)
    assert shown["web"] == shown["ip"]
    assert yard.actions(template) == {}


def test_an_output_tells_who_has_a_port(yard):
    resources = {
        "port": resource("OS::Neutron::Port", {"network": "lan"}),
        "web": server("web", networks=[{"port": ref("port")}]),
    }
    shown = outputs(owner=attr("port", "device_owner"), id=attr("port", "device_id"))
    assert yard.deploy(hot(resources, outputs=shown)) == {
        "owner": "compute:nova",
        "id": yard.ids()["web"],
    }
