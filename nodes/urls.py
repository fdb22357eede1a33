from django.urls import include, path

from nodes.views import holdings, keys, nodes, providers

of_provider = [
    path("", providers.provider, name="provider"),
    path("edit/", providers.edit, name="provider-edit"),
    path("remove/", providers.remove, name="provider-remove"),
    path("refresh/", providers.refresh, name="provider-refresh"),
    path("aliases/<int:pk>/remove/", providers.remove_alias, name="alias-remove"),
    path("retained/<uuid:pk>/", providers.retained, name="retained"),
]

urlpatterns = [
    path("", include("nodes.batches.urls")),
    path("", include("nodes.control.urls")),
    path("", include("nodes.groups.urls")),
    path("", include("nodes.machines.urls")),
    path("", include("nodes.provisioning.urls")),
    path("", include("nodes.terminal.urls")),
    path("", include("nodes.profiles.urls")),
    path("", include("nodes.states.urls")),
    path("nodes/", nodes.nodes, name="nodes"),
    path("nodes/<uuid:pk>/", nodes.node, name="node"),
    path("volumes/", holdings.volumes, name="volumes"),
    path("addresses/", holdings.addresses, name="addresses"),
    path("providers/", providers.providers, name="providers"),
    path("providers/~new/<slug:driver>/", providers.add, name="provider-add"),
    path("providers/<slug:name>/", include(of_provider)),
    path("keys/", keys.keys, name="keys"),
    path("keys/<int:pk>/download/", keys.download, name="key-download"),
    path("keys/<int:pk>/remove/", keys.remove, name="key-remove"),
]
