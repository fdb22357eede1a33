import sys
from pathlib import Path

from nodes.cli.following import follow
from nodes.states import actions, reports, runs
from project.documents import limits
from project.errors import Refused
from project.jobs.models import Status
from project.shell.verbs import Shell, Unsuccessful, VerbCommand, Verbs, argument, flag

verb = Verbs()


@verb(
    "apply",
    argument("file", help="in Salt's format; - is standard input"),
    flag("--test", "change nothing, and tell what would change"),
)
def apply(shell: Shell) -> None:
    """Make what a state file says true."""
    name = shell.options.file
    job = runs.run_file(shell.access, name, _read(name), test=shell.options.test)
    follow(shell, job, quietly=shell.options.test)
    outcomes = runs.shown(actions.outcomes(job), job)
    shell.answer(outcomes, reports.lines)
    if job.status != Status.SUCCEEDED:
        if all(each["result"] is not False for each in outcomes.values()):
            shell.say(job.error or f"The run was {job.status}.")
        raise Unsuccessful


def _read(name: str) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}.") from None


class Command(VerbCommand):
    help = "Apply state files."
    verbs = verb
