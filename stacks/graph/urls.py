from django.urls import include, path, re_path

from stacks.actions import NAME
from stacks.graph import views

of_stack = [
    path("", views.of_stack, name="stack-graph"),
    path("resource/", views.resource, name="stack-graph-resource"),
    path("line/", views.line_of_stack, name="stack-graph-line"),
]

urlpatterns = [
    path("stacks/~plans/<uuid:pk>/graph/", views.of_plan, name="plan-graph"),
    path("stacks/~plans/<uuid:pk>/graph/line/", views.line_of_plan, name="plan-graph-line"),
    re_path(rf"^stacks/(?P<name>{NAME.pattern})/graph/", include(of_stack)),
]
