from collections.abc import Iterable, Sequence
from typing import Any

from nodes.cli.following import follow
from nodes.cli.jobs import ID_HELP, job_named
from project.jobs import control
from project.jobs.models import Job, Status
from project.jobs.reports import job_report
from project.jobs.sweep import do_chores
from project.shell.lines import Lines, Table, moment, status
from project.shell.verbs import Shell, Unsuccessful, VerbCommand, Verbs, argument, flag

verb = Verbs()

MOST_LISTED = 100


class Command(VerbCommand):
    verbs = verb


def _answer(shell: Shell, jobs: Iterable[Job], if_none: str = "") -> None:
    def lines(found: Sequence[dict[str, Any]]) -> Lines:
        rows = [
            (j["id"][:8], status(j["status"]), moment(j["created_at"]), j["actor"], j["title"])
            for j in found
        ]
        return [Table(rows, ("ID", "STATUS", "AT", "BY", "JOB"))]

    shell.answer([job_report(job) for job in jobs], lines, if_none)


@verb("list", flag("--all", "plans and routine checks too"))
def list_jobs(shell: Shell) -> None:
    """List the latest jobs."""
    jobs = shell.access.network.jobs.all()
    _answer(
        shell,
        (jobs if shell.options.all else jobs.filter(routine=False))[:MOST_LISTED],
        "No jobs. Each deploy, batch and state run is one.",
    )


@verb("resume", argument("ids", nargs="*", metavar="ID", help=ID_HELP))
def resume(shell: Shell) -> None:
    """Take up jobs and follow them to their end; with no ID, every unfinished one on the site."""
    jobs = [job_named(shell, each) for each in shell.options.ids] or list(
        Job.objects.active().reverse()
    )
    # A dead worker's job is free only when its lease has run out, and `follow` waits for that.
    follow(shell, *jobs)
    if not shell.options.ids:
        do_chores()
        follow(shell, *Job.objects.active().filter(routine=True), quietly=True)
    _answer(shell, jobs, "No job is unfinished.")
    if any(job.status == Status.FAILED for job in jobs):
        raise Unsuccessful


@verb("cancel", argument("id", metavar="ID", help=ID_HELP))
def cancel(shell: Shell) -> None:
    """Stop a job. What it has built stays."""
    control.cancel(shell.access, job := job_named(shell, shell.options.id))
    follow(shell, job, quietly=True)
    _answer(shell, [job])
