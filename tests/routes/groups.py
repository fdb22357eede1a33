from nodes.groups import actions
from project.networks.models import Role

VIEWER, OPERATOR, ADMIN = Role
PAGES = {
    "groups": (VIEWER, OPERATOR, ""),
    "group": (VIEWER, OPERATOR, "group"),
    "group-settings": (VIEWER, OPERATOR, "group"),
    "group-take-out": (None, OPERATOR, "group"),
    "group-delete": (OPERATOR, OPERATOR, "group"),
    "matches": (VIEWER, None, ""),
    "inventory": (VIEWER, None, ""),
    "node-settings": (VIEWER, OPERATOR, "node"),
    "node-groups": (None, OPERATOR, "node"),
    "node-attach": (None, OPERATOR, "node"),
    "settings": (VIEWER, OPERATOR, ""),
    "attach": (None, OPERATOR, ""),
    "provider-settings": (VIEWER, OPERATOR, "provider"),
    "export": (ADMIN, None, ""),
    "import": (ADMIN, ADMIN, ""),
    "import-apply": (None, ADMIN, ""),
}
NETWORK = "networks/{network}"
BODIES = {
    ("PUT", f"{NETWORK}/nodes/{{reference}}/groups"): ({"groups": []}, 403),
    ("POST", f"{NETWORK}/groups/{{group}}"): ({}, 403),
    ("POST", f"{NETWORK}/groups/{{group}}/take-out"): ({}, 403),
    ("PUT", f"{NETWORK}/settings"): ({"settings": {}}, 403),
    ("PUT", f"{NETWORK}/attachments/{{name}}"): ({}, 403),
    ("GET", f"{NETWORK}/definition"): (None, 403),
    ("PUT", f"{NETWORK}/definition"): ({"definition": "stackyard_network: 1"}, 403),
}


def things(yard):
    node = yard.network.nodes.first() or yard.network.nodes.create(
        provider=yard.provider, name="grouped", status="running"
    )
    actions.join(node, ["front"])
    return {"group": "front", "reference": node.id}
