from django.urls import path

from nodes.states import buttons, views

urlpatterns = [
    path("states/", views.states, name="states"),
    path("states/<uuid:pk>/", views.run, name="state-run"),
    path("states/<uuid:pk>/apply/", views.apply, name="state-apply"),
    path("volumes/new/", buttons.new, name="volume-new"),
    path("volumes/<uuid:pk>/attach/", buttons.attach, name="volume-attach"),
    path("volumes/<uuid:pk>/detach/", buttons.detach, name="volume-detach"),
    path("volumes/<uuid:pk>/delete/", buttons.delete, name="volume-delete"),
    path("nodes/<uuid:pk>/attach/", buttons.attach_to, name="node-attach-volume"),
]
