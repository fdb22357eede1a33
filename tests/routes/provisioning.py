from nodes.provisioning import setup
from project.networks.models import Role

VIEWER, OPERATOR, _ = Role
SETUP = "networks/{network}/provisioning"
PAGES = {
    "provisioning": (VIEWER, None, ""),
    "node-stages": (VIEWER, OPERATOR, "node"),
    "source-remove": (None, OPERATOR, ""),
    **dict.fromkeys(
        ("node-add", "provision", "bootstrap-script", "run-list", "source"),
        (OPERATOR, OPERATOR, ""),
    ),
}
BODIES = {
    ("POST", f"{SETUP}/nodes"): ({"name": "new"}, 403),
    ("POST", f"{SETUP}/runs"): ({"references": ["all"]}, 403),
    ("PUT", f"{SETUP}/bootstrap"): ({"text": "true"}, 403),
    ("PUT", f"{SETUP}/sources/{{source_name}}/git"): ({"git": "https://git.invalid/a"}, 403),
    ("PUT", f"{SETUP}/sources/{{source_name}}/files"): ({"files": {"a": "b"}}, 403),
    ("PUT", f"{SETUP}/run-lists/{{group}}"): ({"files": []}, 403),
}


def things(yard):
    setup.upload(yard.access, "project", {"site.sh": b"true"})
    setup.set_run_list(yard.access, "server", ["site.sh"])
    return {"source_name": "project"}
