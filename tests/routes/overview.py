from project.networks.models import Role

PAGES = {
    "overview": (Role.VIEWER, None, ""),
    "overview-concern": (Role.VIEWER, None, ""),
    "search": (Role.VIEWER, None, ""),
}
BODIES = {}


def things(yard):
    return {}
