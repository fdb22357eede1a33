"""What every verb that runs a batch shares."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Final
from uuid import UUID

from nodes.batches import actions
from nodes.batches.errand import STREAMS, Errand
from nodes.batches.models import Result
from nodes.batches.output import GAP
from nodes.batches.pace import Pace
from nodes.batches.reports import folded, results_report, tally
from nodes.cli.following import follow
from project.jobs.escapes import plain
from project.jobs.models import Job, Status
from project.shell.lines import Styled, status
from project.shell.verbs import Arguments, Shell, Unsuccessful, argument, flag

REFERENCES: Final = argument(
    "references", nargs="+", metavar="REFERENCE", help="a name, group, address, glob or `all`"
)
LIVE: Final = flag("--live", "print lines as they come, as is done for a single node")


def _pace(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--at-once", type=int, metavar="N", help="1 is one by one; default: in parallel")
    add("--failure-limit", type=int, metavar="N", help="begin no node once N have failed")
    add("--timeout", type=float, metavar="SECONDS", help="for each node")


PACE: Final[tuple[Arguments, ...]] = (_pace, LIVE)


def pace_of(shell: Shell) -> Pace:
    with actions.refusing_bad_values():
        return Pace(**{name: getattr(shell.options, name) for name in Pace.model_fields})


def carry_out(shell: Shell, errand: Errand) -> None:
    """For a verb with the arguments REFERENCES and PACE."""
    see_through(shell, start(shell, errand))


def start(shell: Shell, errand: Errand) -> Job:
    return actions.submit(shell.access, errand, shell.options.references, pace_of(shell))


def see_through(shell: Shell, job: Job) -> None:
    """Follows any job that runs a batch, and reports it."""
    is_alone = len(job.payload.get("nodes", ())) == 1 and not shell.options.json
    ticker = Ticker(shell, job) if is_alone or getattr(shell.options, "live", False) else None
    follow(shell, job, look=ticker.tell if ticker else None)
    report(shell, job, with_output=not ticker)


def report(shell: Shell, job: Job, *, with_output: bool = True) -> None:
    results = list(job.results.all())
    shell.answer(results_report(job, results), lambda _: _lines(results, with_output))
    counts = ", ".join(f"{count:,} {word}" for word, count in tally(results))
    shell.say(f"{counts or 'No results'}. Batch {job.id}")
    if job.status in (Status.FAILED, Status.CANCELLED):
        if job.error and len(results) != 1:
            shell.say(job.error)
        raise Unsuccessful


def _lines(results: Sequence[Result], with_output: bool) -> Iterator[str]:
    for fold in folded(results):
        first, names = fold[0], ", ".join(result.name for result in fold)
        outcome = status(first.get_status_display().lower())
        yield Styled((f"== {names}: ", "bold"), outcome, f". {first.reason}".rstrip())
        if with_output:
            yield from (
                line for text in (first.stdout, first.stderr) for line in plain(text).splitlines()
            )


class Ticker:
    """Prints the lines that each node has added."""

    def __init__(self, shell: Shell, job: Job) -> None:
        self._shell = shell
        self._results = job.results.exclude(likeness="")
        self._seen: dict[UUID, datetime] = {}
        self._told: dict[object, int] = {}

    def tell(self) -> None:
        now = dict(self._results.values_list("id", "changed_at"))
        changed = [each for each, moment in now.items() if self._seen.get(each) != moment]
        self._seen |= now
        for result in self._results.in_bulk(changed).values():
            for stream in STREAMS:
                lines = plain(self._news(result, stream)).splitlines()
                self._shell.say(*(Styled((f"{result.name} | ", "dim"), line) for line in lines))

    def _news(self, result: Result, stream: str) -> str:
        """The tail of a long output keeps moving, so it is told only at the end."""
        text, told = result.printed(stream)[0], self._told.get((result.id, stream), 0)
        head, gap, tail = text.partition(GAP)
        if result.status == Status.RUNNING:
            head, gap, tail = head[: head.rfind("\n") + 1], "", ""
        self._told[result.id, stream] = max(told, len(head))
        return head[told:] + gap + tail
