from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from stacks.resources.reference import MEASURED, pages


class Command(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="where the pages go")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in pages().items():
                page = folder / name
                before = page.read_text(encoding="utf-8") if page.exists() else ""
                _, heading, measured = before.partition(MEASURED)
                page.write_text(text + heading + measured, encoding="utf-8")
        except OSError as error:
            raise CommandError(f"Cannot write to {folder}: {error.strerror}.") from None
