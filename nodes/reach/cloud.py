"""What the drivers of clouds share."""

import socket
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from nodes.drivers.contract import Boot, Driver, DriverError, Facts
from nodes.drivers.kinds import Server
from nodes.reach import cloud_init, kept, user_data
from nodes.reach.settings import SSH_PORT, CloudSettings
from project import outbound

DIAL_SECONDS = 5
JUMP_SECONDS = 20


class CloudDriver(Driver):
    reach: CloudSettings

    def __init__(self, account: str, settings: CloudSettings) -> None:
        self.reach = settings
        self.allowed = outbound.is_a_machine if settings.allow_host else outbound.is_elsewhere

    @abstractmethod
    def console(self, server_id: str) -> str:
        """What the server has written to its console, which may be nothing yet."""

    def user_data(self, spec: Server) -> str:
        """What to send the cloud: the template's own user data, and Stackyard's part."""
        management_key = spec.management_key if self.reach.management_user else None
        try:
            return user_data.compose(
                spec.user_data, management_key, spec.authorized_keys, spec.preparation
            )
        except ValueError as error:
            raise DriverError(str(error)) from None

    def boot(self, server_id: str) -> Boot:
        """As far as the console tells. `nodes.assets.boot` asks the node itself where it can."""
        return cloud_init.boot_from_console(self.console(server_id))

    def signal_url(self, port: int) -> str:
        return self.reach.signal_url or kept.URL

    def dial(self, server_id: str) -> socket.socket:
        thing = self.handlers[Server.kind].read([server_id]).get(server_id)
        faults = []
        for address in self._addresses(thing.facts if thing else {}):
            try:
                return self._connect(address)
            except OSError as error:
                faults.append(f"{address}:{SSH_PORT} ({error.strerror or error})")
        if not faults:
            raise DriverError("The node has no address.", passing=True)
        raise DriverError(f"No answer on {' or '.join(faults)}.", passing=True)

    def _addresses(self, facts: Facts) -> list[str]:
        public = [facts.get("floating_address"), facts.get("public_address")]
        private = [facts.get("address")]
        if self.reach.jump_host:
            order = private + public
        else:
            # From outside the cloud, a private address is most likely some other machine's.
            order = public + private if self.reach.private_route or not any(public) else public
        return list(dict.fromkeys(filter(None, order)))

    def _connect(self, address: str) -> socket.socket:
        reach = self.reach
        if not (reach.jump_host and reach.jump_private_key):
            return outbound.connect(address, SSH_PORT, DIAL_SECONDS, self.allowed)
        return through_jump_host(
            reach.jump_host,
            partial(outbound.connect, reach.jump_host, reach.jump_port, DIAL_SECONDS, self.allowed),
            host_key=reach.jump_host_key,
            user=reach.jump_user,
            private_key=reach.jump_private_key.get_secret_value(),
            to=(address, SSH_PORT),
        )


def through_jump_host(name: str, connect: Callable[[], socket.socket], **how: Any) -> socket.socket:
    """`how` is for `jump.through`. An OSError means that the node did not answer."""
    from nodes.ssh import client, jump  # paramiko is slow to import.

    fault = f"The jump host {name} cannot be used."
    try:
        return jump.through(connect(), timeout=JUMP_SECONDS, dial_timeout=DIAL_SECONDS, **how)
    except jump.NoWayOn:
        raise
    except client.HostKeyChanged as error:
        raise client.HostKeyChanged(f"{fault} {error}") from error
    except (OSError, client.SSHError) as error:
        raise DriverError(f"{fault} {error}", passing=True) from error
