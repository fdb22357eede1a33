from django.urls import path

from nodes.provisioning import views

urlpatterns = [
    path("nodes/~new/", views.add, name="node-add"),
    path("nodes/~provision/", views.provision, name="provision"),
    path("nodes/<uuid:pk>/stages/", views.stages, name="node-stages"),
    path("provisioning/", views.overview, name="provisioning"),
    path("provisioning/script/", views.script, name="bootstrap-script"),
    path("provisioning/run-list/", views.run_list, name="run-list"),
    path("provisioning/source/", views.source, name="source"),
    path("provisioning/source/remove/", views.remove_source, name="source-remove"),
]
