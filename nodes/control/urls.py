from django.urls import path

from nodes.control import views

urlpatterns = [
    path("nodes/act/", views.act, name="node-act"),
    path("nodes/forget/", views.forget, name="node-forget"),
    path("nodes/images/", views.images, name="images"),
    path("nodes/images/<uuid:pk>/remove/", views.remove_image, name="image-remove"),
    path("nodes/discover/", views.choose_provider, name="discover"),
    path("nodes/discover/<slug:name>/", views.discovered, name="discovered"),
    path("nodes/discover/<slug:name>/take-in/", views.take_in, name="take-in"),
]
