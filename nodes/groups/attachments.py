"""Files and key pairs that go with a network or a node."""

import re
from typing import NamedTuple

from django.db.models import Q, QuerySet

from nodes.groups.layers import title_of
from nodes.groups.models import Attachment
from nodes.models import KeyPair, Node
from project.documents import limits
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network, Role

_FILE_NAME = re.compile(r"(?!\.\.?$)[^/\\]+")


class Attached(NamedTuple):
    files: dict[str, bytes]
    """By name, which is one part of a path."""
    key_pairs: list[KeyPair]
    """The `private_key` of a person's own public key is None."""


def of(node: Node) -> Attached:
    """The node's and its network's. Of two with one name, the node's wins."""
    found = Attachment.objects.filter(Q(node=None) | Q(node=node), network=node.network_id)
    ordered = sorted(found.select_related("key_pair"), key=lambda each: bool(each.node_id))
    named = {each.name: each for each in ordered}.values()
    return Attached(
        {each.name: each.data for each in named if not each.key_pair},
        [each.key_pair for each in named if each.key_pair],
    )


def listed(network: Network, node: Node | None) -> QuerySet[Attachment]:
    return network.attachments.filter(node=node).defer("data")


def attach_file(access: Access, node: Node | None, name: str, data: bytes) -> None:
    """It replaces a file of that name."""
    access.require(Role.OPERATOR)
    if len(data) > limits.FILE_BYTES:
        raise Refused(limits.TOO_LARGE)
    others = listed(access.network, node).exclude(name=name).values_list("size", flat=True)
    if sum(others) + len(data) > limits.BUNDLE_BYTES:
        raise Refused(limits.BUNDLE_TOO_LARGE)
    _attach(access, node, name, data=data)


def attach_key(access: Access, node: Node | None, name: str) -> None:
    access.require(Role.OPERATOR)
    keys = {key.name: key for key in KeyPair.objects.for_people().filter(network=access.network)}
    if name not in keys:
        raise Refused(f'There is no key "{name}".{did_you_mean(name, keys)}')
    _attach(access, node, name, key_pair=keys[name])


def detach(access: Access, node: Node | None, name: str) -> None:
    access.require(Role.OPERATOR)
    if not (name.isprintable() and listed(access.network, node).filter(name=name).delete()[0]):
        raise Refused(
            f'Nothing called "{name}" is attached to the {title_of(node or access.network)}.'
        )
    access.audit("attachment.remove", name, title_of(node or access.network))


def _attach(
    access: Access,
    node: Node | None,
    name: str,
    data: bytes | None = None,
    key_pair: KeyPair | None = None,
) -> None:
    if not (_FILE_NAME.fullmatch(name) and name.isprintable() and len(name.encode()) <= 250):
        raise Refused("An attachment's name is a file's, of up to 250 bytes and without a folder.")
    if listed(access.network, node).filter(name=name).exclude(key_pair=key_pair).exists():
        raise Refused(f'A {"file" if key_pair else "key"} called "{name}" is already attached.')
    fields = {"data": data, "size": len(data or b""), "key_pair": key_pair}
    access.network.attachments.update_or_create(node=node, name=name, defaults=fields)
    access.audit("attachment.add", name, title_of(node or access.network))
