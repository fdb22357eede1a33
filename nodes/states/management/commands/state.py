from nodes.cli.following import follow
from nodes.states import actions, reports, runs
from project.jobs.models import Status
from project.shell import files
from project.shell.verbs import Shell, Unsuccessful, VerbCommand, Verbs, argument, flag

verb = Verbs()


@verb(
    "apply",
    argument("file", metavar="FILE", help="in Salt's format; - is standard input"),
    flag("--test", "change nothing, and tell what would change"),
)
def apply(shell: Shell) -> None:
    """Make what a state file says true."""
    name = shell.options.file
    job = runs.run_file(shell.access, name, files.read(name), test=shell.options.test)
    follow(shell, job, quietly=shell.options.test)
    outcomes = runs.shown(actions.outcomes(job), job)
    shell.answer(outcomes, reports.lines)
    if job.status != Status.SUCCEEDED:
        if all(each["result"] is not False for each in outcomes.values()):
            shell.say(job.error or f"The run was {job.status}.")
        raise Unsuccessful


class Command(VerbCommand):
    verbs = verb
