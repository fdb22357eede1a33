"""The table of drivers. Each is imported when it is first used."""

from typing import Final, NamedTuple

from django.utils.module_loading import import_string

from nodes.drivers.contract import Driver


class Entry(NamedTuple):
    label: str
    path: str
    reaches_host: bool = False
    """Its settings name the host's sockets or files, so only a site administrator edits them."""
    has_images: bool = True
    """Otherwise its machines keep their systems, and any image's name will do."""


DRIVERS: Final = {
    "aws": Entry("AWS", "nodes.drivers.aws.driver.Aws"),
    "containers": Entry(
        "Containers", "nodes.drivers.containers.driver.Containers", reaches_host=True
    ),
    "openstack": Entry("OpenStack", "nodes.drivers.openstack.driver.OpenStack"),
    "servers": Entry("Servers", "nodes.drivers.servers.driver.Servers", has_images=False),
    "simulator": Entry("Simulator", "nodes.drivers.simulator.driver.Simulator"),
}


def driver_class(name: str) -> type[Driver]:
    found: type[Driver] = import_string(DRIVERS[name].path)
    return found
