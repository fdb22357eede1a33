"""What follows from a thing's spec alone, and so changes with it."""

from ipaddress import ip_network

from nodes.drivers import kinds
from nodes.drivers.contract import Facts


def facts_of(spec: kinds.Spec, account: str, region: str) -> Facts:
    match spec:
        case kinds.Volume():
            facts = Facts(zone=spec.zone or f"{region}a")
            return facts | {"size": spec.size} if spec.size else facts
        case kinds.Attachment():
            return Facts(device=spec.device or "/dev/vdb")
        case kinds.Subnet():
            facts = Facts(network=spec.network, zone=spec.zone or f"{region}a")
            return facts | {"gateway": gateway_of(spec)} if spec.has_gateway else facts
        case kinds.SecurityGroup(network=str(network)):
            return Facts(network=network)
        case kinds.User() | kinds.Role() | kinds.InstanceProfile():
            owner = f"arn:aws:iam::{int(account, 16) % 10**12:012}"
            return Facts(arn=f"{owner}:{spec.kind.replace('_', '-')}{spec.path}{spec.name}")
    return Facts()


def gateway_of(subnet: kinds.Subnet) -> str:
    return subnet.gateway or str(next(iter(ip_network(subnet.cidr).hosts())))
