"""EC2's instances."""

import base64
from collections.abc import Mapping
from typing import Any, Final

from nodes.drivers.kinds import Attachment, InstanceProfile, Interface, Server
from stacks.language.schema import Property, Schema
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts
from stacks.resources.declare import (
    flag,
    harmless,
    id_of,
    integer,
    only,
    records,
    text,
    texts,
    unsupported,
    zone_of,
)
from stacks.resources.disks import EC2_DISKS, ec2_disks
from stacks.resources.machines import Machine
from stacks.resources.ranges import address_of
from stacks.resources.security_groups import group_ids
from stacks.resources.tags import AWS_TAGS, aws_name, aws_tags

_NO_IPV6: Final = unsupported(
    "Instances get no IPv6 address.", Ipv6AddressCount="integer", Ipv6Addresses="list"
)
_INTERFACE: Final = {
    "DeviceIndex": text("Its place among the interfaces, from 0.", required=True),
    "NetworkInterfaceId": text("An interface that exists."),
    "SubnetId": text("The subnet for a new interface.", names="subnet"),
    "PrivateIpAddress": text("A fixed address."),
    "GroupSet": texts("Security groups, which must be the same on every new interface."),
    "AssociatePublicIpAddress": flag("Whether the instance gets a public address."),
    "DeleteOnTermination": flag("A new interface goes with the instance, so it cannot be false."),
    **harmless("An interface keeps no description.", Description="string"),
    **harmless("Network speed is the provider's.", EnaSrdSpecification="map"),
    **unsupported(
        "An interface has one private address.",
        PrivateIpAddresses="list",
        SecondaryPrivateIpAddressCount="integer",
    ),
    **unsupported("There are no carrier networks.", AssociateCarrierIpAddress="boolean"),
    **_NO_IPV6,
}
_SWITCH: Final = text(choices=("enabled", "disabled"))
_METADATA: Final = {
    "HttpEndpoint": _SWITCH,
    "HttpProtocolIpv6": _SWITCH,
    "HttpPutResponseHopLimit": integer(minimum=1, maximum=64),
    "HttpTokens": text(choices=("optional", "required")),
    "InstanceMetadataTags": _SWITCH,
}
_PROPERTIES: Final[Mapping[str, Property]] = {
    "ImageId": text("The image to start from.", replaces=True, names="image"),
    "InstanceType": text("Its size.", default="m1.small", names="flavor"),
    "KeyName": text("The key pair for the image's login user.", replaces=True, names="key"),
    "UserData": text("What cloud-init runs at the first start, in base64."),
    "AvailabilityZone": text("Where it runs.", replaces=True),
    "SecurityGroups": texts("Security groups, by name.", replaces=True),
    "SecurityGroupIds": texts("Security groups, by id."),
    "SubnetId": text(
        "Its subnet. Without one it is on the provider's default network, "
        "and has a public address if the provider usually gives one there.",
        replaces=True,
        names="subnet",
    ),
    "PrivateIpAddress": text("A fixed address.", replaces=True),
    "NetworkInterfaces": records("Its interfaces, in detail.", _INTERFACE, replaces=True),
    "Volumes": records(
        "Volumes to attach.", {"VolumeId": text(required=True), "Device": text(required=True)}
    ),
    "Tags": AWS_TAGS,
    "DisableApiTermination": flag("Only false is supported."),
    "SourceDestCheck": flag("Only true is supported."),
    "Tenancy": text("Only default is supported."),
    "InstanceInitiatedShutdownBehavior": text(
        "Only stop is supported.", choices=("stop", "terminate")
    ),
    "IamInstanceProfile": text("The profile whose role it takes on, by name."),
    "Monitoring": flag("Whether the provider measures it every minute.", default=False),
    "MetadataOptions": Property("map", "For EC2's metadata service.", keys=_METADATA),
    "BlockDeviceMappings": EC2_DISKS,
    **harmless("Speed is the provider's.", EbsOptimized="boolean", CreditSpecification="map"),
    **harmless("Its own disk keeps no tags.", PropagateTagsToVolumeOnCreation="boolean"),
    **harmless("It is reserved for AWS's own use.", AdditionalInfo="string"),
    **unsupported("There are no launch templates.", LaunchTemplate="map"),
    **unsupported(
        "An instance is placed by AvailabilityZone alone.",
        Affinity="string",
        AvailabilityZoneId="string",
        HostId="string",
        HostResourceGroupArn="string",
        NovaSchedulerHints="list",
        PlacementGroupName="string",
    ),
    **unsupported(
        "The hardware follows from the instance type alone.",
        CpuOptions="map",
        ElasticGpuSpecifications="list",
        ElasticInferenceAccelerators="list",
        EnclaveOptions="map",
        HibernationOptions="map",
    ),
    **unsupported(
        "An instance starts from its image alone.",
        KernelId="string",
        RamdiskId="string",
        RamDiskId="string",
    ),
    **unsupported(
        "It needs a service that only AWS has.",
        LicenseSpecifications="list",
        PrivateDnsNameOptions="map",
        SsmAssociations="list",
    ),
    **_NO_IPV6,
}
_ATTRIBUTES: Final = {
    "InstanceId": "Its id.",
    "AvailabilityZone": "Where it runs.",
    "PrivateIp": "Its private address.",
    "PublicIp": "Its public address, or the private one where the provider gives no other.",
    "PrivateDnsName": "The same as PrivateIp, which works with no DNS.",
    "PublicDnsName": "The same as PublicIp, which works with no DNS.",
    "VpcId": "The id of its virtual network.",
}
_OTHER_ATTRIBUTES: Final = (
    *("State", "State.Code", "State.Name"),
    *("CpuOptions.CoreCount", "CpuOptions.ThreadsPerCore", "CreditSpecification.CPUCredits"),
    *("EnclaveOptions.Enabled", "HibernationOptions.Configured"),
)


class AwsInstance(Machine):
    schema = Schema(
        "A machine, named by its tag `Name` if it has one. A reference gives its id.",
        _PROPERTIES,
        _ATTRIBUTES,
        frozenset({*_OTHER_ATTRIBUTES, *_PROPERTIES} - {*_ATTRIBUTES}),
    )
    sources = {
        "name": "Tags",
        "image": "ImageId",
        "flavor": "InstanceType",
        "size": "InstanceType",
        "key_name": "KeyName",
        "authorized_keys": "KeyName",
        "user_data": "UserData",
        "security_groups": "SecurityGroupIds",
        "interfaces": "SubnetId",
        "public": "NetworkInterfaces",
        "disks": "BlockDeviceMappings",
        "instance_profile": "IamInstanceProfile",
        "metadata_options": "MetadataOptions",
        "monitoring": "Monitoring",
        "zone": "AvailabilityZone",
        "tags": "Tags",
        **dict.fromkeys(("volume", "server", "device"), "Volumes"),
    }

    def check(self, it: Instance) -> None:
        super().check(it)
        if not it.properties.get("ImageId"):
            raise Invalid("ImageId", "An instance needs an ImageId.")
        only(it, "DisableApiTermination", False, "Protect the stack from deletion instead.")
        only(it, "SourceDestCheck", True, "Turn it off on a NetworkInterface instead.")
        only(it, "Tenancy", "default", "There is no dedicated hardware.")
        only(it, "InstanceInitiatedShutdownBehavior", "stop", "A shutdown removes no instance.")

    def user_data(self, it: Instance) -> str:
        return _decoded(it.properties.get("UserData", ""))

    def parts(self, it: Instance) -> Parts:
        given, cards, profile = it.properties, _cards(it), it.properties.get("IamInstanceProfile")
        groups = given.get("SecurityGroupIds", []) + given.get("SecurityGroups", [])
        interfaces = tuple(map(_interface, cards or [given]))
        server = Server(
            name=aws_name(it),
            image=given["ImageId"],
            flavor=given["InstanceType"],
            key_name=given.get("KeyName") or None,
            user_data=self.user_data(it),
            preparation=self.preparation(it),
            security_groups=group_ids(it, groups + _card_groups(cards)),
            interfaces=() if interfaces == (Interface(),) else interfaces,
            public=cards[0].get("AssociatePublicIpAddress") if cards else None,
            disks=ec2_disks(it),
            instance_profile=id_of(it, profile, InstanceProfile) if profile else None,
            metadata_options={key: str(v) for key, v in given.get("MetadataOptions", {}).items()},
            monitoring=given["Monitoring"],
            expects_public=True,
            zone=given.get("AvailabilityZone") or None,
            tags=aws_tags(it),
        )
        yield MAIN, server
        devices = [each["Device"] for each in given.get("Volumes", ())]
        if len(set(devices)) < len(devices):
            raise Invalid("Volumes", "Each volume needs a Device of its own.")
        for each in given.get("Volumes", ()):
            link = Attachment(volume=each["VolumeId"], server=it.main.id, device=each["Device"])
            yield f"volume {link.device}", link

    def answer(self, it: Instance) -> Answer:
        server_id, _, facts = it.main
        private = facts.get("address", "")
        public = facts.get("public_address") or private
        return server_id, {
            "InstanceId": server_id,
            "AvailabilityZone": zone_of(it),
            "PrivateIp": private,
            "PrivateDnsName": private,
            "PublicIp": public,
            "PublicDnsName": public,
            "VpcId": facts.get("network", "default"),
        }


def _decoded(user_data: str) -> str:
    try:
        data = base64.b64decode(user_data.replace("\n", ""), validate=True)
    except ValueError:
        return user_data  # Heat's Fn::Base64 does not encode.
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Invalid("UserData", "User data must be text in UTF-8.", unsupported=True) from None


def _cards(it: Instance) -> list[dict[str, Any]]:
    """NetworkInterfaces, in order."""
    name = "NetworkInterfaces"
    cards = it.properties.get(name, [])
    for other in ("SubnetId", "PrivateIpAddress"):
        if cards and it.properties.get(other):
            raise Invalid(other, f"With {name}, give {other} in one of them.")
    if any(
        card.get("DeleteOnTermination") is False and not card.get("NetworkInterfaceId")
        for card in cards
    ):
        raise Invalid(name, "A new interface goes with its instance.", unsupported=True)
    return sorted(cards, key=lambda card: card["DeviceIndex"].zfill(3))


def _card_groups(cards: list[dict[str, Any]]) -> list[str]:
    sets = [card.get("GroupSet", []) for card in cards if not card.get("NetworkInterfaceId")]
    if len(set(map(frozenset, sets))) > 1:
        message = "Every new interface must have the same GroupSet."
        raise Invalid("NetworkInterfaces", message, unsupported=True)
    return sets[0] if sets else []


def _interface(given: Mapping[str, Any]) -> Interface:
    return Interface(
        subnet=given.get("SubnetId") or None,
        port=given.get("NetworkInterfaceId") or None,
        address=address_of("PrivateIpAddress", given.get("PrivateIpAddress") or None),
    )
