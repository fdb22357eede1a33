from nodes.ssh.keys import generate
from project.networks.models import Role
from tests.fixtures.machines import enrol

VIEWER, OPERATOR, ADMIN = Role
MACHINE = "networks/{network}/machines/{machine}"

PAGES = {
    "machines-import": (ADMIN, ADMIN, ""),
    "machine": (VIEWER, None, "machine"),
    "machine-login": (ADMIN, ADMIN, "machine"),
    "machine-test": (None, OPERATOR, "machine"),
    **{
        f"machine-{action}": (None, ADMIN, "machine")
        for action in ("accept-key", "leasable", "release")
    },
}
BODIES = {
    ("POST", "networks/{network}/machines"): ({"source": "192.0.2.2"}, 403),
    ("PATCH", MACHINE): ({"leasable": True}, 403),
    ("PUT", f"{MACHINE}/login"): ({"user": "ops"}, 403),
    ("POST", f"{MACHINE}/accept-key"): ({"fingerprint": "SHA256:x"}, 403),
}


def things(yard):
    given = {"user": "ops", "private_key": generate().private}
    [node] = enrol(yard.access, [("existing", "192.0.2.1", 22)], given)
    return {"machine": node.id}
