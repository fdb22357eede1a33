from django.urls import path

from nodes.terminal import views

urlpatterns = [path("nodes/<uuid:pk>/terminal/", views.terminal, name="terminal")]
