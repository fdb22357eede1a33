from typing import Any

from django.core.management.base import BaseCommand

from nodes.drivers.containers import host, image
from nodes.drivers.containers.engine import Engine
from nodes.drivers.contract import DriverError
from project.errors import Refused


class Command(BaseCommand):
    def handle(self, *_: str, **options: Any) -> None:
        try:
            image.ensure(engine := Engine(host.wait_for_engine()), self.stdout.write)
            if engine.socket == host.socket_path("private"):  # Other sites share the system's.
                image.remove_older(engine)
        except DriverError as error:
            raise Refused(f"The node image could not be made. {error}") from error
        self.stdout.write("The node image is ready.")
