from django.urls import path

from project.networks.views import entrance, team

urlpatterns = [
    path("", entrance.network, name="network"),
    path("members/", team.members, name="members"),
    path("members/<int:pk>/remove/", team.remove_member, name="member-remove"),
    path("audit/", team.audit, name="audit"),
]
