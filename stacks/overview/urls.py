from django.urls import path

from stacks.overview import views

urlpatterns = [
    path("overview/", views.overview, name="overview"),
    path("overview/all/", views.concern, name="overview-concern"),
    path("search/", views.results, name="search"),
]
