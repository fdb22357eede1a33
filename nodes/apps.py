from django.apps import AppConfig
from django.db.models.signals import post_save

from project.site.signals import prepared


class NodesConfig(AppConfig):
    name = "nodes"

    def ready(self) -> None:
        from nodes import seed

        post_save.connect(seed.furnish_network, sender="networks.Network")
        post_save.connect(seed.add_aliases, sender="nodes.Provider")
        prepared.connect(seed.add_local_provider)
