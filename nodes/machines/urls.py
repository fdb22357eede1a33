from django.urls import include, path

from nodes.machines import views

of_node = [
    path("", views.machine, name="machine"),
    path("edit/", views.login, name="machine-login"),
    path("test/", views.test, name="machine-test"),
    path("accept-key/", views.accept_key, name="machine-accept-key"),
    path("leasable/", views.leasable, name="machine-leasable"),
    path("release/", views.release, name="machine-release"),
]

urlpatterns = [
    path("nodes/~import/", views.add, name="machines-import"),
    path("nodes/<uuid:pk>/sign-in/", include(of_node)),
]
