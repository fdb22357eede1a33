"""A batch's results, the same for pages, the API and commands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NotRequired

from typing_extensions import TypedDict

from nodes.batches.models import FAILURES, Facts, Result, Status
from project.jobs.models import Job

FOLDED_BY = ("status", "exit_code", "reason", "likeness")
_ORDER = (*FAILURES, Status.RUNNING, Status.CANCELLED, Status.SUCCEEDED, Status.SKIPPED)


class ResultReport(TypedDict):
    node: str
    node_id: str
    status: str
    exit_code: int | None
    stdout: str
    stderr: str
    reason: str
    stdout_bytes: int
    stderr_bytes: int
    facts: NotRequired[dict[str, Any] | None]


def results_report(job: Job, results: Sequence[Result]) -> list[ResultReport]:
    """A batch that gathered facts gives them too, as they are now."""
    if job.payload.get("kind") != "facts":
        return list(map(result_report, results))
    gathered = Facts.objects.in_bulk([r.node_id for r in results if r.status == Status.SUCCEEDED])
    facts = {node: each.values for node, each in gathered.items()}
    return [{**result_report(result), "facts": facts.get(result.node_id)} for result in results]


def result_report(result: Result) -> ResultReport:
    return {
        "node": result.name,
        "node_id": str(result.node_id),
        "status": result.status,
        "exit_code": result.exit_code,
        "stdout": result.stdout,
        "stderr": result.stderr,
        "reason": result.reason,
        "stdout_bytes": result.printed("stdout")[1],
        "stderr_bytes": result.printed("stderr")[1],
    }


def folded(results: Iterable[Result]) -> list[list[Result]]:
    """Those that ended alike and printed the same are together. Failures come first."""
    folds, alike = defaultdict(list), attrgetter(*FOLDED_BY)
    for result in results:
        folds[alike(result)].append(result)
    return sorted(folds.values(), key=lambda fold: _rank(fold[0].status))


def tally(results: Iterable[Result]) -> list[tuple[str, int]]:
    counts = Counter(result.status for result in results)
    return [(Status(each).label.lower(), counts[each]) for each in sorted(counts, key=_rank)]


def _rank(status: str) -> int:
    return _ORDER.index(status) if status in _ORDER else len(_ORDER)
