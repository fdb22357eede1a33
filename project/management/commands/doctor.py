import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON document")
        parser.add_argument("--providers", action="store_true", help="also call every provider")

    def handle(self, *_: str, json: bool, providers: bool, **options: Any) -> None:
        from project.operating import doctor, findings

        sys.exit(findings.show(doctor.examine(providers), json))
