from nodes.states import runs
from project.networks.models import Role

PAGES = {
    "states": (Role.VIEWER, Role.OPERATOR, ""),
    "state-run": (Role.VIEWER, None, "state_run"),
    "state-apply": (None, Role.OPERATOR, "state_run"),
    "volume-new": (Role.OPERATOR, Role.OPERATOR, ""),
    "volume-attach": (Role.OPERATOR, Role.OPERATOR, "asset"),
    "volume-detach": (None, Role.OPERATOR, "asset"),
    "volume-delete": (None, Role.OPERATOR, "asset"),
    "node-attach-volume": (Role.OPERATOR, Role.OPERATOR, "node"),
}
RUNS = "networks/{network}/states"
BODIES = {
    ("POST", RUNS): ({"content": "gone: cloud.absent", "test": True}, 403),
    ("POST", RUNS + "/{uuidstr:state_run}/apply"): ({}, 403),
}


def things(yard):
    job = runs.run_file(yard.access, "a.sls", b"gone: cloud.volume_detached", test=True)
    return {"state_run": yard.finish(job).id}
