from collections.abc import Mapping, Sequence

from nodes.drivers.contract import Boot, Driver, Offer, Settings
from nodes.drivers.kinds import Offering


class Servers(Driver):
    settings_class = Settings
    has_flavors = False

    def __init__(self, account: str, settings: Settings) -> None:
        self.handlers = {}

    def offers(self) -> Mapping[Offering, Sequence[Offer]]:
        return {}

    def boot(self, server_id: str) -> Boot:
        return Boot("succeeded", "")

    def signal_host(self) -> str:
        return "127.0.0.1"
