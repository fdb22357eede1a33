from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.template.defaultfilters import filesizeformat

from project.errors import Refused


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the .tar.gz to write")

    def handle(self, *_: str, file: Path, **options: Any) -> None:
        from project.operating.backup import back_up

        if file == Path("-"):
            raise Refused("A backup cannot go to standard output. Name a file.")
        back_up(file)
        size = filesizeformat(file.stat().st_size).replace("\xa0", " ")
        self.stdout.write(
            f"Wrote {file} ({size}), of the site in {settings.HOME}.\n"
            "It holds the database and the keys: whoever reads it has every stored secret.\n"
            "It does not hold nodes' disks or volumes, or anything else at a provider."
        )
