from project.networks.models import Role

PAGES = {"terminal": (Role.OPERATOR, None, "node")}
BODIES = {}


def things(yard):
    return {}
