from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="what `backup` wrote")
        parser.add_argument(
            "--replace", action="store_true", help="even if this site has data, which is kept aside"
        )

    def handle(self, *_: str, file: Path, replace: bool, **options: Any) -> None:
        from project.operating.restore import restore

        restore(file, replace, self.stdout.write)
