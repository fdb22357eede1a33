from project.networks.models import Role

PAGES = {
    "job-log": (Role.VIEWER, None, "job"),
    "stack-graph": (Role.VIEWER, None, "stack"),
    "stack-graph-resource": (Role.VIEWER, None, "stack"),
    "stack-graph-line": (Role.VIEWER, None, "stack"),
    "plan-graph": (Role.OPERATOR, None, "plan"),
    "plan-graph-line": (Role.OPERATOR, None, "plan"),
}
BODIES = {}


def things(yard):
    return {}
