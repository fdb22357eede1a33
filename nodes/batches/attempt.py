"""An errand on one node, from its start to its result."""

from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac

from nodes.assets.lifecycle import Lifecycle
from nodes.batches.errand import STREAMS, Errand, Skipped, Stop, Stream
from nodes.batches.models import Result, Status
from nodes.batches.output import Output
from nodes.models import Asset, Node
from nodes.reach.doors import Door, NoWayIn
from project.jobs.graph import as_failure
from project.jobs.loop import Promise
from project.jobs.run import PARK_AFTER, Cancelled, Run

GRACE_SECONDS = PARK_AFTER - 1
"""For a later turn to find that the work ended in time. More would let the job park again."""


class TimedOut(Exception):
    pass


class Attempt:
    def __init__(self, run: Run, errand: Errand, result: Result, room: int) -> None:
        self.result = result
        self._run = run
        self._errand = errand
        self._outputs = {stream: Output(room, *result.printed(stream)) for stream in STREAMS}
        self._state: dict[str, Any] = result.state or {}
        self._stop: Stop | None = None

    @property
    def has_begun(self) -> bool:
        return self.result.started_at is not None

    def place(
        self, node: Node, asset: Asset, lifecycle: Lifecycle, door: Door, settings: dict[str, Any]
    ) -> None:
        self._stop = Stop(
            self._run,
            node,
            asset,
            lifecycle,
            door,
            self._state,
            self._save,
            self._write,
            self._outputs,
            settings,
        )

    async def make(self, timeout: float) -> None:
        stop = self._stop
        if stop is None:
            status = Status.FAILED if self.has_begun else Status.SKIPPED
            return self.end(status, "The node no longer exists.")
        if not self.has_begun and self._run.cancelled:
            return self.end(Status.CANCELLED, "It was not begun.")
        if not self.has_begun and (obstacle := self._obstacle(stop.node)):
            return self.end(Status.SKIPPED, obstacle)
        try:
            self._run.stop_if_cancelled()
            await self._within(stop, self._begin(timeout))
        except Cancelled:
            stop.give_up()
            self.end(Status.CANCELLED, await self._errand.end_its_work(stop))
        except TimedOut:
            stop.give_up()
            if stop.is_at_the_door:
                return self.end(Status.UNREACHABLE, f"No answer over SSH within {timeout:g} s.")
            trouble = await self._errand.end_its_work(stop)
            self.end(Status.TIMED_OUT, f"It did not end within {timeout:g} s. {trouble}")

    def end(self, status: Status, reason: str = "") -> None:
        self.result.status, self.result.reason = status, self._run.clean(reason.strip())
        self._run.steps_done += 1
        self._save()

    def _obstacle(self, node: Node) -> str:
        if not self._errand.needs_ssh:
            return ""
        if node.provider.is_simulated:
            return "It is simulated, so there is no machine to sign in to."
        return "" if node.status in ("running", "updating") else f"Its status is {node.status}."

    def _begin(self, timeout: float) -> float:
        """Gives the seconds that are left."""
        now = timezone.now()
        if self.result.started_at:
            return max(timeout - (now - self.result.started_at).total_seconds(), GRACE_SECONDS)
        self.result.status, self.result.started_at = Status.RUNNING, now
        self._save()
        return timeout

    async def _within(self, stop: Stop, seconds: float) -> None:
        loop = self._run.loop
        doing, alarm = loop.spawn(self._do(stop)), loop.timer(seconds)
        loop.spawn(self._cut_short(doing, alarm))
        try:
            await doing
        finally:
            alarm.settle()

    async def _cut_short(self, doing: Promise[None], alarm: Promise[None]) -> None:
        try:
            await alarm
            self._run.loop.abandon(doing, TimedOut())
        except Cancelled as cancelled:
            if self._errand.needs_ssh:  # A call to a provider is heard out.
                self._run.loop.abandon(doing, cancelled)

    async def _do(self, stop: Stop) -> None:
        """The result shares a commit with the errand's last writes."""
        try:
            code = self.result.exit_code = await self._errand.do(stop)
        except Cancelled:
            raise
        except Skipped as reason:
            self.end(Status.SKIPPED, str(reason))
        except NoWayIn as reason:
            self.end(Status.UNREACHABLE, str(reason))
        except Exception as error:
            self.end(Status.FAILED, str(as_failure(error)))
        else:
            if code:
                return self.end(Status.FAILED, f"It ended with status {code}.")
            self.end(Status.SUCCEEDED)

    def _write(self, stream: Stream, text: str) -> None:
        lines = text if text.endswith("\n") or not text else f"{text}\n"
        self._outputs[stream].add(lines.encode(errors="replace"))
        self._save()

    def _save(self) -> None:
        result, ended = self.result, self.result.status != Status.RUNNING
        output = {
            stream: (each.text(self._run.mask, ended=ended), each.size)
            for stream, each in self._outputs.items()
            if each.size
        }
        result.output, result.changed_at = output or None, timezone.now()
        result.state = None if ended else self._state
        if output:
            # Keyed, or a short output could be guessed from it.
            texts = ascii((result.stdout, result.stderr))
            result.likeness = salted_hmac(str(result.job_id), texts).hexdigest()[:32]
        self._run.ledger.save(result)
