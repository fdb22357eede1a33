from django.urls import path

from nodes.control import views

urlpatterns = [
    path("nodes/act/", views.act, name="node-act"),
    path("nodes/forget/", views.forget, name="node-forget"),
    path("images/", views.images, name="images"),
    path("images/<uuid:pk>/remove/", views.remove_image, name="image-remove"),
    path("discover/", views.choose_provider, name="discover"),
    path("discover/<slug:name>/", views.discovered, name="discovered"),
    path("discover/<slug:name>/take-in/", views.take_in, name="take-in"),
]
