import pytest

from nodes.batches import actions
from nodes.batches.pace import Pace
from tests.fixtures.machines import add


@pytest.fixture
def hosts(yard, sshd):
    made = sshd.hosts(["a", "b", "c"])
    add(yard, made)
    return made


@pytest.fixture
def run(yard):
    """Gives the job, with `of`: its results by name."""

    def run(errand, *references, **pace):
        job = yard.finish(actions.submit(yard.access, errand, references or ["all"], Pace(**pace)))
        job.of = {result.name: result for result in job.results.all()}
        job.statuses = [result.status for result in job.of.values()]
        return job

    return run
