from project.networks.models import Role
from stacks.editor import actions
from tests.fixtures.yard import bundle_of, hot

VIEWER, OPERATOR, _ = Role
PAGES = {
    "editor": (OPERATOR, OPERATOR, "bundle"),
    "catalog": (VIEWER, None, ""),
    "catalog-save": (OPERATOR, OPERATOR, "bundle"),
    "catalog-template": (VIEWER, None, "template"),
    "catalog-diff": (VIEWER, None, "template"),
    "catalog-version": (VIEWER, None, "template version"),
    "catalog-edit": (OPERATOR, OPERATOR, "template version"),
    "catalog-remove": (None, OPERATOR, "template version"),
}
BODIES = {("POST", "networks/{network}/catalog/{template}/versions"): ({"template": hot()}, 403)}


def things(yard):
    for note in ("first", "second"):
        actions.save(yard.access, "site", note, bundle_of(hot(description=note)), {})
    return {"template": "site", "version": 1, "other_version": 2}
