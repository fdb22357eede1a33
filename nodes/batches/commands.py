"""A command, sent straight to a node, and a script, which runs detached."""

import re
import uuid
from typing import TYPE_CHECKING, Annotated, ClassVar, Final, Self

from pydantic import AfterValidator, model_validator

from nodes.batches import software
from nodes.batches.errand import Errand, Stop
from nodes.batches.sessions import as_root, inside
from nodes.reach.visits import visit
from nodes.software.runs import guest_script
from nodes.software.task import Task, Tool
from project.jobs.loop import Promise
from project.jobs.run import Failure

if TYPE_CHECKING:
    from nodes.ssh.client import Session

MOST_COMMAND_BYTES: Final = 16 * 1024
MOST_SCRIPT_BYTES: Final = 1024 * 1024
SHOW_EVERY: Final = 0.4
ENDING_SECONDS: Final = 10
_WITH_MOST_RIGHT: Final = "if sudo -n true 2>/dev/null; then sudo -n sh -s; else sh -s; fi"


def _runnable(what: str, most: int) -> AfterValidator:
    def check(text: str) -> str:
        if not text.strip():
            raise ValueError(f"The {what} is empty.")
        if re.search("[\0\ud800-\udfff]", text):
            raise ValueError(f"The {what} is not plain text.")
        if len(text.encode()) > most:
            raise ValueError(f"The {what} is longer than the limit of {most // 1024:,} KB.")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    return AfterValidator(check)


class Command(Errand):
    kind: ClassVar[str] = "command"
    usual_timeout: ClassVar[float] = 600

    command: Annotated[str, _runnable("command", MOST_COMMAND_BYTES)]
    root: bool = False

    @property
    def title(self) -> str:
        """Its arguments may be secret."""
        program = re.match(r"\s*([\w./-]{1,40})(\s|;|$)", self.command)
        return f"Run {program[1]}" if program else "Run a command"

    @property
    def detail(self) -> str:
        return self.command

    async def do(self, stop: Stop) -> int | None:
        if "mark" in stop.state:
            trouble = await self.end_its_work(stop)
            words = "It was interrupted, since its worker stopped. It may have run, in whole or "
            raise Failure(f"{words}in part, and was not sent again. {trouble}")
        stop.state["mark"] = f"STACKYARD_RUN={uuid.uuid4().hex}"
        stop.save()
        # The trap keeps the shell, which bears the mark, from giving way to its last command.
        line = f"export {stop.state['mark']}; trap : EXIT; {self.command}"
        line = as_root(stop.door, line) if self.root else line

        def send(session: "Session") -> int | None:
            stdout, stderr = (output.add for output in stop.outputs.values())
            return session.stream(line, stdout, stderr, is_over=lambda: stop.is_over)

        ended: Promise[None] = Promise(stop.run.loop)
        stop.run.loop.spawn(_show(stop, ended))
        try:
            return await inside(stop, send, stop.run.call, timeout=float("inf"))
        finally:
            ended.settle()

    async def interrupt(self, stop: Stop) -> None:
        if "mark" not in stop.state or stop.is_at_the_door:
            return
        script = f"mark={stop.state['mark']}\n{guest_script(__file__, 'end.sh')}".encode()
        shell = _WITH_MOST_RIGHT if stop.door.sudo else "sh -s"
        result = await visit(
            stop.lifecycle,
            stop.asset,
            stop.door,
            lambda session: session.run(shell, stdin=script),
            stop.run.wind_up,
            ENDING_SECONDS,
        )
        if result.exit_code:
            raise Failure(result.stderr.strip())


async def _show(stop: Stop, ended: Promise[None]) -> None:
    shown = 0
    while True:
        await stop.run.sleep(SHOW_EVERY)
        if ended.settled:
            return
        if (size := sum(output.size for output in stop.outputs.values())) != shown:
            shown = size
            stop.save()


def tool_for(file: str) -> Tool:
    tools: dict[str, Tool] = {"yml": "ansible", "yaml": "ansible", "pp": "puppet"}
    return tools.get(file.rpartition(".")[2].lower(), "script")


class Script(Errand):
    kind: ClassVar[str] = "script"

    text: Annotated[str, _runnable("script", MOST_SCRIPT_BYTES)]
    tool: Tool = "script"
    dry_run: bool = False

    @model_validator(mode="after")
    def _can_be_dry(self) -> Self:
        if self.dry_run and self.tool == "script":
            raise ValueError("Only a playbook or a manifest has a dry run.")
        return self

    @property
    def title(self) -> str:
        what = {"script": "script", "ansible": "playbook", "puppet": "manifest"}[self.tool]
        return f"{'Dry-run' if self.dry_run else 'Run'} a {what}"

    @property
    def detail(self) -> str:
        return self.text

    async def do(self, stop: Stop) -> int:
        if not stop.state:  # One that is under way is followed to its end.
            software.require_values(stop)
        task = software.with_settings(
            Task(tool=self.tool, text=self.text, check=self.dry_run), stop
        )
        return (await software.perform(stop, task, "script")).exit_code

    async def interrupt(self, stop: Stop) -> None:
        await software.interrupt(stop)
