"""What the handlers of the three kinds share."""

from typing import ClassVar

from nodes.drivers.containers.bridge import Bridge
from nodes.drivers.containers.records import Record, Records
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.sidecars import Sidecars
from nodes.drivers.contract import DriverError, Handler, Marker, S, Thing


class RecordHandler(Handler[S]):
    record_class: ClassVar[type[Record]]

    def __init__(self, records: Records, settings: ContainerSettings) -> None:
        self.records = records
        self.engine = records.engine
        self.account = records.account
        self.bridge = Bridge(records.engine, settings)
        self.sidecars = Sidecars(records, settings)

    def id_for(self, marker: Marker) -> str:
        return self.record_class.id_for(self.account, marker)

    def find(self, spec: S, marker: Marker) -> Thing | None:
        thing_id = self.id_for(marker)
        return self.read([thing_id]).get(thing_id)

    def check(self, spec: S) -> None:
        """The plan could not check the values that were unknown then."""
        if reasons := [objection.reason for objection in self.objections(spec)]:
            raise DriverError(" ".join(reasons))
