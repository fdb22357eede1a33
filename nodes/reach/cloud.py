"""What the drivers of clouds share."""

from abc import abstractmethod

from nodes.drivers.contract import Boot, Driver
from nodes.drivers.kinds import Server
from nodes.reach.settings import CloudSettings
from project import outbound


class CloudDriver(Driver):
    def __init__(self, account: str, settings: CloudSettings) -> None:
        self._reach = settings
        self.allowed = outbound.is_a_machine if settings.allow_host else outbound.is_elsewhere

    @abstractmethod
    def console(self, server_id: str) -> str:
        """What the server has written to its console, which may be nothing yet."""

    def user_data(self, spec: Server) -> str:
        """What to send the cloud: the template's own user data, and Stackyard's part."""
        return spec.user_data

    def boot(self, server_id: str) -> Boot:
        return Boot("running", self.console(server_id))

    def signal_host(self) -> str:
        return "127.0.0.1"
