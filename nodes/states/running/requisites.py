"""Which states a state waits for, and whether it then runs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from nodes.drivers.kinds import Server, Volume
from nodes.states.running.guards import has_commands
from nodes.states.state import Outcome, State
from project.errors import Refused


def subject_of(state: State) -> str:
    return f"{Volume.kind if state.function.startswith('volume') else Server.kind}:{state.name}"


def needs_of(states: Sequence[State], guard_node: str) -> dict[str, set[str]]:
    """Salt runs a file from the top, and files count on that. So states that name the same node
    or volume keep Salt's order, and only the others run side by side."""
    needs: dict[str, set[str]] = {}
    changer: dict[str, str] = {}
    guarded: dict[str, list[str]] = {}
    for state in (ordered := list(_in_salts_order(states))):
        needed = needs[state.key] = set(_named(state))
        if has_commands(state):
            node = f"{Server.kind}:{state.guard_node or guard_node}"
            needed.update([changer[node]] if node in changer else ())
            guarded.setdefault(node, []).append(state.key)
        server = state.arguments.get("server_name")
        for subject in (subject_of(state), *([f"{Server.kind}:{server}"] if server else ())):
            needed.update(guarded.pop(subject, ()), [changer.get(subject, state.key)])
            changer[subject] = state.key
        needed.discard(state.key)
    for earlier, later in pairwise(_removals_and_volumes(ordered)):
        for key in later:
            needs[key].update(earlier)
    return needs


def _removals_and_volumes(states: Sequence[State]) -> Iterator[list[str]]:
    """The runs of each. Removing a node frees volumes that its state does not name."""
    concerned = (each for each in states if each.function.startswith(("absent", "volume")))
    for _, run in groupby(concerned, lambda each: each.function == "absent"):
        yield [each.key for each in run]


def reason_to_skip(state: State, outcomes: Mapping[str, Outcome]) -> str:
    """Raises Refused if a state that it depends on has failed."""
    needed = dict.fromkeys((*state.require, *state.onchanges))
    if failed := [key for key in needed if outcomes[key]["result"] is False]:
        raise Refused(f"One or more requisite failed: {', '.join(failed)}.")
    if state.onfail and all(outcomes[key]["result"] is not False for key in state.onfail):
        return "Skipped: none of its onfail states failed."
    if state.onchanges and not any(outcomes[key]["changes"] for key in state.onchanges):
        return "Skipped: none of its onchanges states changed anything."
    return ""


def _named(state: State) -> tuple[str, ...]:
    return (*state.after, *state.require, *state.onchanges, *state.onfail)


def _in_salts_order(states: Sequence[State]) -> Iterator[State]:
    """From the top, each after those that it names."""
    unseen = {each.key: each for each in states}
    path: list[tuple[State | None, Iterator[str]]] = [(None, iter(list(unseen)))]
    while path:
        state, keys = path[-1]
        if following := next((unseen.pop(key) for key in keys if key in unseen), None):
            path.append((following, iter(_named(following))))
        else:
            path.pop()
            yield from [state] if state else ()
