from django.urls import path
from django.views.generic import RedirectView

from project.networks.views import team

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="stacks"), name="network"),
    path("members/", team.members, name="members"),
    path("members/<int:pk>/remove/", team.remove_member, name="member-remove"),
    path("audit/", team.audit, name="audit"),
]
