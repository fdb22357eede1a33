from importlib import import_module

from django.apps import AppConfig


class NetworksConfig(AppConfig):
    name = "project.networks"

    def ready(self) -> None:
        import_module("project.networks.two_factor")  # Connects its receivers.
