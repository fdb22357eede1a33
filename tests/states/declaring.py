"""States as the reader would give them, and running them in a yard."""

import uuid

from nodes.drivers.contract import Marker
from nodes.states import actions
from nodes.states.state import State


def state(function, name, key=None, **more):
    own = {field: more.pop(field) for field in more.keys() & State.model_fields.keys()}
    key = key or f"{function} {name}"
    return State(key=key, function=function, name=name, arguments=more, **own)


def node(name="web", provider="simulator", **more):
    return state("present", name, provider=provider, **more)


def volume(name="data", provider="simulator", **more):
    return state("volume_present", name, provider=provider, size=1, **more)


def attached(server="web", name="data", **more):
    return state("volume_attached", name, server_name=server, **more)


def submit(yard, *states, test=False, **more):
    return actions.submit(yard.access, list(states), test=test, title="States", **more)


def run(yard, *states, **options):
    """The outcomes, in order."""
    job = yard.finish(submit(yard, *states, **options), timeout=240)
    outcomes = list(actions.outcomes(job).values())
    assert len(outcomes) == len(states), job.error
    assert (job.status == "failed") == any(each["result"] is False for each in outcomes)
    return outcomes


def apply(yard, *states):
    """All must succeed. Says which changed something."""
    outcomes = run(yard, *states)
    assert [each["comment"] for each in outcomes if not each["result"]] == []
    return [bool(each["changes"]) for each in outcomes]


def failure(yard, failing, **options):
    (outcome,) = run(yard, failing, **options)
    assert (outcome["result"], outcome["changes"]) == (False, {})
    return outcome["comment"]


def made_elsewhere(provider, spec):
    handler = provider.connect().handlers[spec.kind]
    return handler.create(spec, Marker(uuid.uuid4().hex, "somebody")).id


def move_a_volume(yard, after_attaching=lambda name: None, **options):
    """Two nodes, and a volume that goes from one to the other. Then all is removed."""
    on = yard.provider.name
    things = [node("one", on, **options), node("two", on, **options), volume(provider=on)]
    moving = [state("volume_detached", "data", server_name="one"), attached("two")]
    previews = run(yard, *things, attached("one"), test=True)
    assert [each["result"] for each in previews] == [None] * 4, previews
    assert apply(yard, *things, attached("one")) == [True] * 4
    after_attaching("one")
    assert "attached to one, not to two" in failure(yard, attached("two"))
    assert apply(yard, *things, *moving) == [False] * 3 + [True] * 2
    after_attaching("two")
    assert apply(yard, *things, *moving) == [False] * 5
    assert "Detach it first" in failure(yard, state("volume_absent", "data"))
    gone = [state("absent", "one"), state("absent", "two")]
    gone += [state("volume_absent", "data", require=["absent two"])]
    assert apply(yard, *gone) == [True] * 3
    assert apply(yard, *gone) == [False] * 3
    assert yard.assets() == []
