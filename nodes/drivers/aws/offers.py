"""The names that templates may use on an account."""

from collections.abc import Mapping, Sequence

from nodes.drivers.aws.account import Account, network_name
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import KEY_PAIR, SUBNET, VPC
from nodes.drivers.aws.images import WELL_KNOWN
from nodes.drivers.aws.tags import tags_of
from nodes.drivers.contract import Definition, Offer
from nodes.drivers.kinds import Offering, Size
from nodes.systems import system_of

STAND_INS = ("t3", "m6i", "m5")
"""The general-purpose x86 families that may stand for a flavor. Of equals, the first is taken."""


def offers(account: Account) -> Mapping[Offering, Sequence[Offer]]:
    ec2 = account.ec2
    images = ec2.every("describe_images", "Images", Owners=["self"])
    own = list(map(_image, images))
    return {
        "image": own + [each for each in WELL_KNOWN if each.name not in {o.name for o in own}],
        "flavor": _instance_types(account),
        "key": [Offer(key["KeyName"], key.get("KeyType", "")) for key in ec2.where(KEY_PAIR, {})],
        "network": [Offer(network_name(v), v["CidrBlock"], v[VPC.id]) for v in ec2.where(VPC, {})],
        "subnet": [
            Offer(
                tags_of(subnet).get("Name") or subnet[SUBNET.id],
                f"{subnet['CidrBlock']} in {subnet['AvailabilityZone']}",
                subnet[SUBNET.id],
            )
            for subnet in ec2.where(SUBNET, {})
            if "CidrBlock" in subnet
        ],
        "external": [Offer("amazon", "AWS's own public addresses")],
    }


def definitions(account: Account) -> list[Definition]:
    """An instance type has no boot disk of its own."""
    return [
        Definition(
            name=each["InstanceType"],
            id=each["InstanceType"],
            ram=each["MemoryInfo"]["SizeInMiB"],
            vcpus=each["VCpuInfo"]["DefaultVCpus"],
            ephemeral=each.get("InstanceStorageInfo", {}).get("TotalSizeInGB", 0) * 10**9 // 2**30,
        )
        for each in account.ec2.every("describe_instance_types", "InstanceTypes")
    ]


def _image(image: Item) -> Offer:
    name, about = image.get("Name") or image["ImageId"], image.get("Description", "")
    system = system_of(
        name, about, architecture=image.get("Architecture"), type=image.get("Platform")
    )
    return Offer(name, about, image["ImageId"], system=system if "type" in system else None)


def _instance_types(account: Account) -> list[Offer]:
    offered = account.ec2.every("describe_instance_type_offerings", "InstanceTypeOfferings")
    names = sorted({each["InstanceType"] for each in offered})
    stand_ins = [
        name
        for family in STAND_INS
        for name in names
        if name.startswith(f"{family}.") and "metal" not in name
    ]
    sizes = {
        each["InstanceType"]: Size(
            ram=each["MemoryInfo"]["SizeInMiB"], vcpus=each["VCpuInfo"]["DefaultVCpus"], disk=0
        )
        for each in account.ec2.every(
            "describe_instance_types", "InstanceTypes", InstanceTypes=stand_ins
        )
    }
    sized = [
        Offer(name, f"{size.vcpus} vCPUs, {size.ram / 1024:g} GiB", size=size)
        for name in stand_ins
        if (size := sizes.get(name))
    ]
    return sized + [Offer(name) for name in names if name not in {each.name for each in sized}]
