from typing import Any

from django.core.management.base import BaseCommand

from nodes.drivers.containers import host
from nodes.drivers.containers.driver import Containers
from nodes.drivers.contract import DriverError
from nodes.models import Provider
from project.errors import Refused


class Command(BaseCommand):
    def handle(self, *_: str, **options: Any) -> None:
        problems = []
        for provider in Provider.objects.filter(
            driver="containers", assets__isnull=False
        ).distinct():
            driver = provider.connect()
            assert isinstance(driver, Containers)
            try:
                host.wait_for_engine()
                for name in driver.revive():
                    self.stdout.write(f"The node {name} runs again.")
            except DriverError as error:
                problems.append(f"{provider.name}: {error}")
        if problems:
            raise Refused("\n".join(problems))
