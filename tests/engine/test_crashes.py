"""A worker dies before and after every commit and provider call, and the job still ends right."""

import itertools
import random
from collections import Counter

import pytest

from stacks import actions
from tests.fixtures.crashing import Saboteur
from tests.fixtures.templates import assert_records_match, names, server, two_tier
from tests.fixtures.yard import Yard

WHOLE = {"server": 3, "key_pair": 1, "security_group": 1, "volume": 1}
WHOLE |= {"attachment": 1, "public_address": 1, "association": 1}
DOOMED = two_tier(2, last=server("last", keys={"depends_on": ["door", "mount"]}))
# The request, then how the job, the stack and the provider must end.
OPERATIONS = {
    "create": (lambda y: y.request(two_tier(1)), "succeeded", "CREATE_COMPLETE", "db old web"),
    "update": (lambda y: y.request(two_tier(2)), "succeeded", "UPDATE_COMPLETE", "db new web"),
    "rollback": (lambda y: y.request(DOOMED), "failed", "UPDATE_ROLLBACK_COMPLETE", "db old web"),
    "delete": (lambda y: actions.request_delete(y.stack()), "succeeded", "DELETE_COMPLETE", ""),
}
numbers = itertools.count()


def survives(saboteur, operation, mode, *moments):
    """Says whether the first moment came before the job's end."""
    request, job_status, stack_status, servers = OPERATIONS[operation]
    yard = Yard(f"run{next(numbers)}")
    yard.simulate(faults=[{"name": "last", "effect": "break"}])
    before = yard.deploy(two_tier(1)) if operation != "create" else None
    job = yard.submit(request(yard), rollback_on_failure=operation == "rollback")
    struck = [saboteur.turn(job, moment, mode) for moment in moments]
    yard.finish(job)
    saboteur.tidy(yard)

    assert (job.status, yard.stack().status) == (job_status, stack_status), (job.error, moments)
    assert names(yard.things("server")) == servers.split(), moments
    kinds = Counter(asset.kind for asset in yard.assets())
    assert kinds == (WHOLE if servers else {"snapshot": 1}), moments
    assert {asset.state for asset in yard.assets()} == {"ready"}
    assert all(status.endswith("_COMPLETE") for status in yard.statuses().values()), moments
    assert_records_match(yard)
    if operation == "rollback":
        assert yard.outputs() == before
    elif operation == "update":
        assert yard.outputs()["password"] == before["password"]
    return struck[0]


@pytest.fixture
def saboteur(yard, monkeypatch):
    return Saboteur(monkeypatch)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_sample_of_crashes(saboteur, operation):
    chance = random.Random(operation)
    for mode in ("crash", "lose", "late") * 3:
        assert survives(saboteur, operation, mode, chance.randrange(30), chance.randrange(30))


@pytest.mark.slow
@pytest.mark.parametrize(
    "mode", ["crash", *(pytest.param(each, marks=pytest.mark.longest) for each in ("lose", "late"))]
)
@pytest.mark.parametrize(
    "operation",
    [
        pytest.param(each, marks=() if each == "update" else pytest.mark.longest)
        for each in OPERATIONS
    ],
)
def test_every_moment(saboteur, operation, mode):
    """Twelve of these, of 100 runs or more each: every moment once, then seeded pairs."""
    moments = next(n for n in itertools.count() if not survives(saboteur, operation, mode, n))
    assert moments > 30
    chance = random.Random(operation + mode)
    for _ in range(100 - moments):
        survives(saboteur, operation, mode, chance.randrange(moments), chance.randrange(moments))
