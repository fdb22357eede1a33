from django.urls import path

from project.networks.views import audit, entrance, team

urlpatterns = [
    path("", entrance.network, name="network"),
    path("members/", team.members, name="members"),
    path("members/<int:pk>/remove/", team.remove_member, name="member-remove"),
    path("members/invitations/", team.invite, name="invitations"),
    path("members/invitations/<int:pk>/revoke/", team.revoke, name="invitation-revoke"),
    path("audit/", audit.trail, name="audit"),
]
