"""Images that are made of nodes: a draft of the node's disk, and on it a layer that clears up."""

from contextlib import suppress

from docker.errors import APIError, NotFound

from nodes.drivers.containers import disk, errands, image
from nodes.drivers.containers.engine import Container, Engine, labels
from nodes.drivers.contract import DriverError, Marker, Thing
from nodes.drivers.fresh import LEFT_BEHIND

PREFIX = "localhost/stackyard-copy-"
DRAFT, OTHER = "draft", "other"
"""Tags. A copy of Stackyard's own image has that image's name as its tag."""
CLEAR_UP = f"""
rm -rf {LEFT_BEHIND} {disk.RESULTS} /var/log/user-data.log /var/lib/cloud /var/log/cloud-init*
rm -rf /etc/ssh/ssh_host_* /etc/sudoers.d/stackyard /var/log/journal/* /var/lib/dbus/machine-id
: >/etc/machine-id
"""


def is_debian(runs: str) -> bool:
    return runs == image.NAME or (runs.startswith(PREFIX) and runs.endswith(f":{image.NAME}"))


class Copies:
    def __init__(self, engine: Engine, account: str) -> None:
        self.engine, self.account = engine, account

    def need(self, reference: str) -> None:
        """Providers share an engine, but not their copies."""
        is_own = reference.startswith(f"{PREFIX}{self.account}-")
        if not (is_own and self.engine.has_image(reference)):
            raise DriverError(f'This provider has no image "{reference}".')

    def make(self, node: Container, runs: str, marker: Marker) -> Thing:
        name, tag = self._name(marker), image.NAME if is_debian(runs) else OTHER
        errands.clear(self.engine, self.account, marker.attempt)
        with self.engine.calling() as api:
            self.engine.commit(node.id, name, DRAFT)
            errand = api.create_container(
                f"{name}:{DRAFT}",
                ["-ec", CLEAR_UP],
                entrypoint=["/bin/sh"],
                user="0",
                labels=labels(account=self.account, server=marker.attempt, role="errand"),
                host_config=api.create_host_config(
                    network_mode="none", cap_drop=["ALL"], cap_add=["DAC_OVERRIDE", "FOWNER"]
                ),
            )["Id"]
            try:
                api.start(errand)
                if api.wait(errand)["StatusCode"]:
                    raise DriverError("The first node's secrets could not be taken off the image.")
                self.engine.commit(errand, name, tag)
            finally:
                api.remove_container(errand, force=True)
                self._remove(f"{name}:{DRAFT}")
        return Thing(f"{name}:{tag}")

    def find(self, marker: Marker) -> Thing | None:
        references = (f"{self._name(marker)}:{tag}" for tag in (image.NAME, OTHER))
        return next((Thing(each) for each in references if self.engine.has_image(each)), None)

    def delete(self, marker: Marker) -> None:
        errands.clear(self.engine, self.account, marker.attempt)
        for tag in (image.NAME, OTHER, DRAFT):
            self._remove(f"{self._name(marker)}:{tag}")

    def _name(self, marker: Marker) -> str:
        return f"{PREFIX}{self.account}-{marker.attempt}"

    def _remove(self, reference: str) -> None:
        with self.engine.calling() as api, suppress(NotFound):
            try:
                api.remove_image(reference)
            except APIError as error:
                if error.status_code != 409:
                    raise
                raise DriverError("A node that started from the image still needs it.") from None
