from nodes.profiles import actions
from project.networks.models import Role

VIEWER, OPERATOR, _ = Role
PAGES = {
    "profiles": (VIEWER, None, ""),
    "profile": (VIEWER, OPERATOR, "profile"),
    "profile-new": (OPERATOR, OPERATOR, ""),
    "profile-edit": (OPERATOR, OPERATOR, "profile"),
    "profile-remove": (OPERATOR, OPERATOR, "profile"),
    "profile-import": (OPERATOR, OPERATOR, ""),
    "profile-import-apply": (None, OPERATOR, ""),
}
ALL = "networks/{network}/profiles"
BODIES = {
    ("POST", ALL): ({"text": "web: {}"}, 403),
    ("PUT", f"{ALL}/{{profile}}"): ({}, 403),
    ("POST", f"{ALL}/{{profile}}/launches"): ({}, 403),
}


def things(yard):
    actions.save(yard.access, "small", "", {"flavor": "m1.small"})
    actions.save(yard.access, "smaller", "small", {})
    return {"profile": "small"}
