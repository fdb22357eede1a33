from nodes.batches.api import router as batches
from nodes.control.api import router as control
from nodes.groups.api import router as groups
from nodes.machines.api import router as machines
from nodes.provisioning.api import router as provisioning
from project.api import api
from stacks.api import router as stacks

for router in (stacks, batches, control, groups, machines, provisioning):
    api.add_router("", router)
urlpatterns, app_name, _ = api.urls
