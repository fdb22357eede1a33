from importlib import import_module

from django.apps import AppConfig


class CloudFormationConfig(AppConfig):
    name = "stacks.cloudformation"

    def ready(self) -> None:
        import_module("stacks.cloudformation.leavers")  # Connects its receiver.
