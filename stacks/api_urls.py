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

for package in ("project.networks", "stacks", *(f"nodes.{area}" for area in AREAS)):
    api.add_router("", f"{package}.api.router")
urlpatterns, app_name, _ = api.urls
