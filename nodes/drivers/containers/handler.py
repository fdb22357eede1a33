"""What the handlers of the three kinds share."""

from typing import ClassVar

from nodes.drivers.containers.network import Network
from nodes.drivers.containers.records import Record
from nodes.drivers.contract import DriverError, Handler, Marker, S, Thing


class RecordHandler(Handler[S]):
    record_class: ClassVar[type[Record]]

    def __init__(self, network: Network) -> None:
        self.network = network
        self.records = network.records
        self.engine = network.engine
        self.account = network.records.account

    def id_for(self, marker: Marker) -> str:
        return self.record_class.id_for(self.account, marker)

    def find(self, spec: S, marker: Marker) -> Thing | None:
        thing_id = self.id_for(marker)
        return self.read([thing_id]).get(thing_id)

    def check(self, spec: S) -> None:
        """The plan could not check the values that were unknown then."""
        if reasons := [objection.reason for objection in self.objections(spec)]:
            raise DriverError(" ".join(reasons))
