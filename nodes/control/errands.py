"""The node actions, as a batch does them to each node."""

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from nodes.assets.calls import with_retries
from nodes.batches import errand as batch
from nodes.control import images, rebooting, rules
from nodes.control.removal import removal_of
from nodes.control.status import last_look, settled
from nodes.drivers.contract import Power
from nodes.machines.store import forget_unused_jump_hosts
from nodes.models import Asset, Node
from project.errors import Refused
from project.jobs.run import Failure, Run
from project.networks.models import Network, Role


class Action(batch.Errand):
    needs_ssh = False

    def check(self, node: Node) -> None:
        self.suits(node)
        rules.refuse_busy(node)

    def suits(self, node: Node) -> None:
        rules.refuse_unready(node)

    async def do(self, stop: batch.Stop) -> None:
        try:
            if not stop.state:  # In a rolling batch, much may have happened since `check`.
                rules.refuse_busy(stop.node, but=stop.run.job.id)
            stop.write("stdout", f"{await self.act(stop)}\n")
        except Refused as refusal:
            raise Failure(str(refusal)) from None

    async def act(self, stop: batch.Stop) -> str:
        """Says what it did."""
        raise NotImplementedError


class Switch(Action):
    kind: ClassVar[Power]

    def suits(self, node: Node) -> None:
        rules.refuse_existing(node, "start or stop")
        super().suits(node)

    async def act(self, stop: batch.Stop) -> str:
        wanted = self.kind == "start"
        await settled(stop)  # A provider takes no request while another is under way.
        power = partial(
            stop.run.call, stop.lifecycle.driver.power, stop.asset.outside_id, self.kind
        )
        await with_retries(stop.run, stop.asset.label, power)
        await settled(stop, wanted)
        return "Running." if wanted else "Stopped."

    async def interrupt(self, stop: batch.Stop) -> None:
        await last_look(stop)


class Start(Switch):
    kind = "start"


class Stop(Switch):
    kind = "stop"


class Reboot(Action):
    kind = "reboot"

    def suits(self, node: Node) -> None:
        rules.refuse_this_machine(node)
        super().suits(node)

    async def act(self, stop: batch.Stop) -> str:
        rules.refuse_this_machine(stop.node)
        way = rebooting.over_ssh if rules.is_existing(stop.node) else rebooting.through_provider
        await way(stop)
        return "Rebooted."


class MakeImage(Action):
    kind = "image"

    name: str
    for_each: bool = False
    """Each image's name starts with its node's."""

    @property
    def title(self) -> str:
        return "Make an image"

    def name_for(self, node: Node) -> str:
        start = re.sub(r"[^A-Za-z0-9.]+", "-", node.name)[:63].strip("-.") or node.id.hex[:8]
        return f"{start}-{self.name}" if self.for_each else self.name

    def suits(self, node: Node) -> None:
        rules.refuse_existing(node, "make an image of")
        super().suits(node)
        images.refuse_name(node.provider, self.name_for(node))

    async def act(self, stop: batch.Stop) -> str:
        await images.make(stop, name := self.name_for(stop.node))
        return f"The image {name} is ready."


class Destroy(Action):
    kind = "destroy"

    forgets: bool = False
    """Some of its nodes are existing machines, so only an admin may run it again."""

    @property
    def role(self) -> Role:  # type: ignore[override]
        return Role.ADMIN if self.forgets else Role.OPERATOR

    def suits(self, node: Node) -> None:
        rules.refuse_held(node)

    async def act(self, stop: batch.Stop) -> str:
        removal = removal_of(stop.node)
        if not rules.is_imported(stop.node):
            await removal.carry_out(stop.lifecycle)
            return "Destroyed."
        forget_in(stop.run, stop.node)
        return "Forgotten. The machine was not touched."


def forget_in(run: Run, node: Node) -> None:
    run.commit()  # A refusal must take no other step's writes with it.
    run.at_once(partial(forget, run.job.network, [node]))


def forget(network: Network, nodes: Sequence[Node]) -> None:
    """Within a transaction, so that no lease can begin meanwhile."""
    assets = Asset.objects.filter(id__in=[node.id for node in nodes])
    list(assets.select_for_update().values_list("id"))
    rules.refuse_held(*nodes)
    assets.only("id").delete()
    held = Asset.objects.filter(owner__in=[node.owner for node in nodes if node.owner])
    held.update(owner="", memo={})  # Such as attachments, which are now retained.
    forget_unused_jump_hosts(network)
