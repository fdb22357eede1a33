"""What a person needs to reach a node with their own SSH client."""

import shlex

from nodes.groups.ways import ways_to
from nodes.key_pairs import file_name
from nodes.models import HostKey, Node
from nodes.ssh.keys import fingerprint
from project.networks.access import Access


def host_fingerprint(node: Node) -> str:
    pin = HostKey.objects.filter(asset__node=node).first()
    try:
        return fingerprint(pin.key if pin else node.host_key)
    except ValueError:
        return ""


def ssh_command(access: Access, node: Node) -> str:
    way = ways_to(access.network, [node])[node.id]
    if node.provider.is_simulated or not (way.address and way.user):
        return ""
    keys = access.network.key_pairs.filter(is_management=False, private_key__isnull=False)
    key = keys.filter(name=node.key_name).first()
    identity = ["-i", file_name(access, key)] if key else []
    port = ["-p", str(way.port)] if way.port != 22 else []
    jump = ["-J", way.jump] if way.jump else []
    no_option = ["--"] if way.user.startswith("-") else []
    return shlex.join(["ssh", *identity, *port, *jump, *no_option, f"{way.user}@{way.address}"])
