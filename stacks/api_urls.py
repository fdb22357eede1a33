from project.api import api

ROUTERS = (
    "project.networks.api",
    "project.networks.api_account",
    "nodes.api.details",
    "nodes.api.holdings",
    "nodes.api.keys",
    "nodes.api.providers",
    "nodes.api.aliases",
    "nodes.api.retained",
    "nodes.batches.api",
    "nodes.control.api",
    "nodes.flavors.api",
    "nodes.groups.api",
    "nodes.machines.api",
    "nodes.profiles.api",
    "nodes.provisioning.api",
    "nodes.states.api",
    "stacks.api",
    "stacks.api_jobs",
    "stacks.api_progress",
    "stacks.api_sources",
    "stacks.api_templates",
    "stacks.api_upkeep",
    "stacks.cloudformation.api_keys",
    "stacks.editor.api",
    "stacks.overview.api",
)

for module in ROUTERS:
    api.add_router("", f"{module}.router")
urlpatterns, app_name, _ = api.urls
