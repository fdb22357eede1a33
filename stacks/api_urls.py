from project.api import api

AREAS = (
    "batches",
    "control",
    "flavors",
    "groups",
    "machines",
    "profiles",
    "provisioning",
    "states",
)

for package in ("project.networks", "stacks", "stacks.editor", *(f"nodes.{area}" for area in AREAS)):
    api.add_router("", f"{package}.api.router")
api.add_router("", "stacks.api_jobs.router")
urlpatterns, app_name, _ = api.urls
