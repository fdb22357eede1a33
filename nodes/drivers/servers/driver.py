import socket
from collections.abc import Mapping, Sequence

from nodes.drivers.contract import Boot, Driver, DriverError, Offer, Settings
from nodes.drivers.kinds import Flavor, GroupRule, KeyPair, Offering, SecurityGroup, ServerGroup
from nodes.drivers.notional import Notional, grants_nothing
from nodes.drivers.servers import user_data
from nodes.drivers.servers.books import Books
from nodes.drivers.servers.leases import PREFIX, Leases
from nodes.machines.route import Route
from nodes.reach import kept
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.settings import SignalUrl

NO_FIREWALL = "It filters nothing: each machine's own firewall applies."


class ServersSettings(Settings):
    signal_url: SignalUrl = ""


class Servers(Driver):
    settings_class = ServersSettings
    has_flavors = False
    poll_interval = 0.2

    def __init__(self, account: str, settings: ServersSettings) -> None:
        self._settings = settings
        self._leases = Leases(Books(account))
        self.handlers = {
            "server": self._leases,
            SecurityGroup.kind: Notional(SecurityGroup, NO_FIREWALL),
            GroupRule.kind: Notional(GroupRule, NO_FIREWALL),
            KeyPair.kind: Notional(KeyPair),
            Flavor.kind: Notional(Flavor, "It says how large a machine must be."),
            ServerGroup.kind: Notional(ServerGroup, "Each server gets a machine of its own."),
            **grants_nothing(),
        }

    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        return {"image": [Offer("installed", "Whatever the machine runs. Any name means this.")]}

    def boot(self, server_id: str) -> Boot:
        if not server_id.startswith(PREFIX):
            return Boot("succeeded", "")
        machine, script = self._leases.machine(server_id), user_data.boot_script(server_id)
        try:
            return user_data.boot_from(self._leases.as_root(machine, script))
        except WrongHostKey as error:
            raise DriverError(str(error)) from None
        except NoWayIn as error:
            return Boot("running", f"The machine does not answer. {error}")

    def signal_url(self, port: int) -> str:
        return self._settings.signal_url or kept.URL

    def dial(self, server_id: str) -> socket.socket:
        return Route.of(self._leases.machine(server_id).login).dial()
