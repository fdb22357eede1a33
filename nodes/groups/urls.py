from django.urls import include, path, re_path

from nodes.groups.views import groups, matches, settings, transfer

of_group = [
    path("", groups.group, name="group"),
    path("settings/", settings.of_group, name="group-settings"),
    path("take-out/", groups.take_out, name="group-take-out"),
    path("delete/", groups.delete, name="group-delete"),
]

urlpatterns = [
    path("groups/", groups.groups, name="groups"),
    re_path(r"^groups/(?P<name>[\w.-]+)/", include(of_group)),
    path("nodes/matches/", matches.matches, name="matches"),
    path("nodes/inventory/", transfer.inventory, name="inventory"),
    path("nodes/<uuid:pk>/settings/", settings.of_node, name="node-settings"),
    path("nodes/<uuid:pk>/groups/", settings.node_groups, name="node-groups"),
    path("nodes/<uuid:pk>/attachments/", settings.attach, name="node-attach"),
    path("settings/", settings.of_network, name="settings"),
    path("settings/attachments/", settings.attach, name="attach"),
    path("settings/providers/<slug:name>/", settings.of_provider, name="provider-settings"),
    path("settings/export/", transfer.export, name="export"),
    path("settings/import/", transfer.preview, name="import"),
    path("settings/import/apply/", transfer.apply, name="import-apply"),
]
