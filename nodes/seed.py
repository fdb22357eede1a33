"""What a new site and a new network start with."""

from typing import Any

from nodes.models import Alias, Flavor, Provider
from project.flavors import FLAVORS
from project.networks.models import Network

INSTANCE_SIZES = {
    "*.nano": "m1.tiny",
    "*.micro": "m1.small",
    "*.small": "m1.small",
    "*.medium": "m1.medium",
    "*.large": "m1.large",
    "*.xlarge": "m1.xlarge",
}
ALIASES = {
    "containers": {
        "flavor": INSTANCE_SIZES,
        "image": {"ami-*": "debian", "/aws/service/*": "debian"},
    },
    "openstack": {"flavor": INSTANCE_SIZES},
    "servers": {"flavor": INSTANCE_SIZES},
}


def furnish_network(instance: Network, created: bool, raw: bool, **_: Any) -> None:
    if not created or raw:
        return
    from nodes.ssh.keys import generate  # Slow to import, and every command loads this module.

    for name, is_management in (("default", False), ("stackyard", True)):
        key = generate()
        instance.key_pairs.create(
            name=name, public_key=key.public, private_key=key.private, is_management=is_management
        )
    instance.providers.create(name="simulator", driver="simulator")
    if Network.objects.count() == 1 and not Flavor.objects.exists():
        for name, (ram, vcpus, disk) in FLAVORS.items():
            Flavor.objects.create(name=name, ram=ram, vcpus=vcpus, disk=disk)


def add_local_provider(**_: Any) -> None:
    from nodes.drivers.containers import host, image

    network = Network.objects.filter(name="default").first()
    if network is None or Provider.objects.filter(driver="containers").exists():
        return
    if (settings := host.default_settings()) is None:
        return
    network.providers.get_or_create(
        name="local",
        defaults={
            "driver": "containers",
            "settings": settings,
            "offers": {"image": [image.offer().as_json()]},
        },
    )


def add_aliases(instance: Provider, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        Alias.objects.bulk_create(
            Alias(provider=instance, what=what, pattern=pattern, target=target)
            for what, aliases in ALIASES.get(instance.driver, {}).items()
            for pattern, target in aliases.items()
        )
