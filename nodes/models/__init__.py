from nodes.models.assets import AbandonedMarker, Asset, HostKey
from nodes.models.flavors import Flavor
from nodes.models.keys import KeyPair
from nodes.models.nodes import IN_NO_STACK, OWN, BootLog, Node, is_in_no_stack
from nodes.models.providers import Alias, Image, Provider

__all__ = [
    "IN_NO_STACK",
    "OWN",
    "AbandonedMarker",
    "Alias",
    "Asset",
    "BootLog",
    "Flavor",
    "HostKey",
    "Image",
    "KeyPair",
    "Node",
    "Provider",
    "is_in_no_stack",
]
