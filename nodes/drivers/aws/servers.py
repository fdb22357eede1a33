"""EC2's instances."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from nodes.drivers.aws import launch
from nodes.drivers.aws.account import ANY_ZONE, Account, network_name
from nodes.drivers.aws.api import Item, given, patiently
from nodes.drivers.aws.ec2 import ADDRESS, INSTANCE, INTERFACE, VOLUME, VPC, state_of
from nodes.drivers.aws.errors import not_yet
from nodes.drivers.aws.groups import Groups, as_asked, member_tags
from nodes.drivers.aws.handlers import Tagged
from nodes.drivers.aws.images import find_image, login_user
from nodes.drivers.aws.networks import private_addresses
from nodes.drivers.aws.tags import MARKER, PREFIX, USER, tags_of
from nodes.drivers.contract import DriverError, Facts, Machine, Marker, Objection
from nodes.drivers.fresh import afresh
from nodes.drivers.kinds import Interface, Server

OWN_INTERFACES = f"{PREFIX}own-interfaces"
"""The places of the interfaces that are no ports, and so are in the server's groups."""
RESTART = f"{PREFIX}restart"
"""It was running when it was stopped for a change."""


def _place(interface: Item) -> int:
    return int(interface["Attachment"]["DeviceIndex"])


def interfaces_of(instance: Item) -> list[Item]:
    return sorted(instance.get("NetworkInterfaces", ()), key=_place)


def _own_interfaces(instance: Item) -> list[Item]:
    places = tags_of(instance).get(OWN_INTERFACES, "").split()
    return [each for each in interfaces_of(instance) if str(_place(each)) in places]


class Servers(Tagged[Server]):
    sort = INSTANCE
    updatable = frozenset(
        {"name", "flavor", "size", "security_groups", "tags"}
        | {"instance_profile", "metadata_options", "monitoring"}
    )
    honours = updatable.union(
        {"image", "key_name", "authorized_keys", "user_data", "preparation"},
        {"interfaces", "public", "disks", "server_group", "zone"},
    )

    def __init__(
        self, account: Account, groups: Groups, user_data: Callable[[Server], str]
    ) -> None:
        super().__init__(account, groups)
        self._user_data = user_data

    def faults(self, spec: Server) -> Iterable[Objection]:
        try:
            return launch.faults(spec, self._user_data(spec))
        except DriverError:  # A key may not be known yet.
            return launch.faults(spec, spec.user_data)

    def start(self, spec: Server, marker: Marker) -> str:
        if not (image := find_image(self.account, name := spec.boot_image)):
            raise DriverError(f'AWS has no image "{name}" in {self.account.settings.region}.')
        cards, tags = self._cards(spec)
        zone = None if spec.zone in ANY_ZONE else spec.zone  # AWS refuses a port in another.
        sent = afresh(spec) if MARKER in tags_of(image) else spec
        made = self.ec2(
            "run_instances",
            ImageId=image["ImageId"],
            InstanceType=spec.flavor,
            MinCount=1,
            MaxCount=1,
            KeyName=spec.key_name,
            UserData=launch.user_data_for(self._user_data(sent)),
            NetworkInterfaces=cards,
            BlockDeviceMappings=launch.mappings(spec, image),
            Placement=given(GroupName=spec.server_group, AvailabilityZone=zone),
            IamInstanceProfile=launch.profile(spec),
            MetadataOptions=launch.metadata_options(spec),
            Monitoring={"Enabled": spec.monitoring},
            ClientToken=marker.attempt,
            TagSpecifications=self.marked(spec, marker, tags | {USER: login_user(image)}),
        )
        return str(made["Instances"][0][INSTANCE.id])

    def _cards(self, spec: Server) -> tuple[list[Item], dict[str, str]]:
        """The server's interfaces, and the tags that tell of them."""
        cards: list[Item] = []
        joined: dict[str, str] = {}
        for place, each in enumerate(spec.interfaces or (Interface(),)):
            if each.port:
                cards.append({"DeviceIndex": place, INTERFACE.id: each.port})
                continue
            subnet = self.account.subnet(each.subnet, each.network, each.address, spec.zone)
            _check_zone(spec, subnet)
            joined = self.groups.join(subnet["VpcId"], spec.security_groups)
            card = given(
                SubnetId=subnet["SubnetId"],
                PrivateIpAddress=each.address,
                Groups=list(joined),
                AssociatePublicIpAddress=spec.public if len(spec.interfaces) < 2 else None,
            )
            cards.append(card | {"DeviceIndex": place, "DeleteOnTermination": True})
        own = " ".join(str(card["DeviceIndex"]) for card in cards if "Groups" in card)
        return cards, member_tags(joined) | {OWN_INTERFACES: own}

    def finisher(self, spec: Server) -> Callable[[Item], object] | None:
        return partial(self._attach, spec) if any(disk.volume for disk in spec.disks) else None

    def _attach(self, spec: Server, item: Item) -> None:
        """EC2 attaches a volume that exists only to a server that has started."""
        present = {each["Ebs"][VOLUME.id] for each in item["BlockDeviceMappings"]}
        for device, disk in launch.placed(spec.disks, item["RootDeviceName"]).items():
            if disk.volume and disk.volume not in present:
                self.ec2(
                    "attach_volume",
                    InstanceId=item[INSTANCE.id],
                    VolumeId=disk.volume,
                    Device=device,
                )

    def change(self, item: Item, spec: Server) -> None:
        call = partial(self.ec2, InstanceId=item[INSTANCE.id])
        self._regroup(item, spec)
        self._set_profile(item, spec)
        if _is_monitored(item) != spec.monitoring:
            operation = "monitor_instances" if spec.monitoring else "unmonitor_instances"
            self.ec2(operation, InstanceIds=[item[INSTANCE.id]])
        options = launch.metadata_options(spec)
        if not options.items() <= item["MetadataOptions"].items():
            call("modify_instance_metadata_options", **options)
        self._grow_root(item, spec)
        self._resize(item, spec.flavor)

    def _regroup(self, item: Item, spec: Server) -> None:
        if own := _own_interfaces(item):
            joined = self.groups.join(item["VpcId"], spec.security_groups)
            for each in own:
                card = {INTERFACE.id: each[INTERFACE.id], "Groups": list(joined)}
                self.ec2("modify_network_interface_attribute", **card)
            self.groups.rejoin(item[INSTANCE.id], item, joined)

    def _set_profile(self, item: Item, spec: Server) -> None:
        present = item.get("IamInstanceProfile", {}).get("Arn", "")
        if present.rpartition("/")[2] == (spec.instance_profile or "").rpartition("/")[2]:
            return
        links = self.ec2.every(
            "describe_iam_instance_profile_associations",
            "IamInstanceProfileAssociations",
            Filters=[{"Name": "instance-id", "Values": [item[INSTANCE.id]]}],
        )
        link = next(
            (each["AssociationId"] for each in links if each["State"] == "associated"), None
        )
        call = partial(self.ec2, IamInstanceProfile=launch.profile(spec))
        if link and spec.instance_profile:
            call("replace_iam_instance_profile_association", AssociationId=link)
        elif link:
            call("disassociate_iam_instance_profile", AssociationId=link)
        elif spec.instance_profile:
            call("associate_iam_instance_profile", InstanceId=item[INSTANCE.id])

    def _grow_root(self, item: Item, spec: Server) -> None:
        root = item["RootDeviceName"]
        boot = launch.placed(spec.disks, root).get(root)
        if not (spec.size and spec.size.disk) or (boot and boot.size):
            return
        for each in item["BlockDeviceMappings"]:
            volume = each["Ebs"][VOLUME.id]
            if (
                each["DeviceName"] == root
                and self.ec2.need(VOLUME, volume)["Size"] < spec.size.disk
            ):
                self.ec2("modify_volume", VolumeId=volume, Size=spec.size.disk)

    def _resize(self, item: Item, flavor: str) -> None:
        """Only a stopped server changes its type. It starts again even if the type is refused."""
        server_id, restart = item[INSTANCE.id], RESTART in tags_of(item)
        if item["InstanceType"] == flavor and not restart:
            return
        if restart := restart or state_of(item) in ("pending", "running"):
            self.ec2.retag(server_id, {}, {RESTART: "true"})
        patiently(partial(self._stop, server_id))
        try:
            wanted = {"Value": flavor}
            self.ec2("modify_instance_attribute", InstanceId=server_id, InstanceType=wanted)
        finally:
            if restart:
                self.ec2("start_instances", InstanceIds=[server_id])
                self.ec2.retag(server_id, {RESTART: ""}, {})

    def _stop(self, server_id: str) -> None:
        self.ec2("stop_instances", InstanceIds=[server_id])
        if state_of(self.ec2.need(INSTANCE, server_id)) != "stopped":
            raise not_yet(f"The server {server_id} is still stopping.")

    def add_details(self, items: Sequence[Item]) -> None:
        networks = self.ec2.by_id(VPC, (item["VpcId"] for item in items if "VpcId" in item))
        cards = [card[INTERFACE.id] for item in items for card in interfaces_of(item)]
        elastic = self.ec2.among(ADDRESS, INTERFACE.id_filter, cards)
        for item in items:
            vpc = networks.get(item.get("VpcId", ""))
            item["NetworkName"] = network_name(vpc) if vpc else ""
            item["Elastic"] = [
                address["PublicIp"]
                for card in interfaces_of(item)
                for address in elastic
                if address[INTERFACE.id] == card[INTERFACE.id]
            ]

    def facts(self, item: Item) -> Facts:
        addresses = [each for card in interfaces_of(item) for each in private_addresses(card)]
        facts = Facts(
            address=next(iter(addresses), ""),
            addresses={item["NetworkName"]: addresses},
            network=item.get("VpcId", ""),
            hostname=item.get("PrivateDnsName", ""),
            zone=item["Placement"]["AvailabilityZone"],
            user=tags_of(item).get(USER, ""),
            running=state_of(item) == "running",
        )
        if item["Elastic"]:
            facts["floating_address"] = item["Elastic"][0]
        if (public := item.get("PublicIpAddress")) and public not in item["Elastic"]:
            facts["public_address"] = public
        return facts

    def actual(self, item: Item) -> Mapping[str, Any]:
        actual = {"flavor": item["InstanceType"], "monitoring": _is_monitored(item)}
        if own := _own_interfaces(item):
            actual["security_groups"] = as_asked(item, [g for card in own for g in card["Groups"]])
        return actual

    def machines(self) -> list[Machine]:
        items = [i for i in self.ec2.where(INSTANCE, {}) if state_of(i) != "shutting-down"]
        self.add_details(items)
        return [
            Machine(
                item[INSTANCE.id],
                tags_of(item).get("Name") or item[INSTANCE.id],
                self.facts(item),
                item["ImageId"],
                item["InstanceType"],
                tags_of(item).get(MARKER, ""),
            )
            for item in items
        ]

    def remove(self, thing_id: str) -> None:
        self.ec2("terminate_instances", InstanceIds=[thing_id])


def _check_zone(spec: Server, subnet: Item) -> None:
    if spec.zone not in (*ANY_ZONE, zone := subnet["AvailabilityZone"]):
        raise DriverError(f"The subnet {subnet['SubnetId']} is in {zone}, not in {spec.zone}.")


def _is_monitored(instance: Item) -> bool:
    return instance["Monitoring"]["State"] in ("enabled", "pending")
