"""Addresses and address ranges, each spelled as a provider will give it back."""

from ipaddress import ip_address, ip_network
from typing import overload

from stacks.language.values import LATER
from stacks.resources.base import Invalid


def range_of(source: str, given: str, version: int | None = None) -> str:
    """As on both clouds, 10.0.0.5/24 means 10.0.0.0/24. `source` is the property to blame."""
    if given == LATER:
        return given
    try:
        network = ip_network(given, strict=False)
    except ValueError:
        network = None
    if network is None or "/" not in given:
        raise Invalid(source, f'"{given}" is not an address range such as 10.0.0.0/24.')
    if version and network.version != version:
        raise Invalid(source, f'"{given}" is not an IPv{version} range.')
    return str(network)


@overload
def address_of(source: str, given: str, within: str = LATER) -> str: ...
@overload
def address_of(source: str, given: None, within: str = LATER) -> None: ...
def address_of(source: str, given: str | None, within: str = LATER) -> str | None:
    if given is None or given == LATER:
        return given
    try:
        address = ip_address(given)
    except ValueError:
        raise Invalid(source, f'"{given}" is not an IP address.') from None
    if within != LATER and address not in ip_network(within):
        raise Invalid(source, f"{given} is not in {within}.")
    return str(address)


def version_of(address: str) -> int:
    return 6 if ":" in address else 4
