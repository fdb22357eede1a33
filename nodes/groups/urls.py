from django.urls import path

from nodes.groups.views import matches

urlpatterns = [
    path("nodes/matches/", matches.matches, name="matches"),
]
