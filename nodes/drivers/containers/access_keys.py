"""An access key here is Stackyard's own: the signal listener knows it by its asset."""

import secrets

from nodes.drivers.contract import Facts, Marker, Thing
from nodes.drivers.kinds import AccessKey
from nodes.drivers.notional import Notional


class AccessKeys(Notional[AccessKey]):
    def __init__(self) -> None:
        super().__init__(AccessKey, "Here it can only read and signal its own stack.")

    def create(self, spec: AccessKey, marker: Marker) -> Thing:
        key_id = f"SYAK{marker.attempt[:16].upper()}"
        return Thing(key_id, facts=Facts(secret=secrets.token_urlsafe(30)))
