"""Finds resources that wait for each other, though the nodes that they come from do not."""

from graphlib import CycleError, TopologicalSorter

from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.sheet import Call, Resource, rewritten, target_of


def check_circles(draft: Draft) -> None:
    resources = draft.sheet.resources
    try:
        TopologicalSorter({name: _needs(each) for name, each in resources.items()}).prepare()
    except CycleError as fault:
        circle = fault.args[1][::-1]
        message = f"These need each other's results, in a circle: {' → '.join(circle[:20])}."
        draft.shapes.unsupported(resources[circle[0]].place, message)
        draft.whole.can_run = False


def _needs(resource: Resource) -> list[str]:
    names = list(resource.depends_on)

    def note(call: Call) -> Call:
        names.extend(() if "get_param" in call else [target_of(call)])
        return call

    rewritten(resource.properties, note)
    return names
