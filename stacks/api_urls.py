from project.api import api
from stacks.api import router

api.add_router("", router)
urlpatterns, app_name, _ = api.urls
