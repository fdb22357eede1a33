from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from project.networks import users
from project.networks.models import AuditRecord
from project.site import keys
from project.site.rotation import rotate


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("generate", help="print new keys, for an environment file")
        actions.add_parser("rotate", help="encrypt everything again, with a new key")

    def handle(self, *_: str, **options: Any) -> None:
        if options["action"] == "generate":
            self.stdout.write(keys.new_variables())
            return
        count, source = rotate(), settings.KEYS.source
        AuditRecord.objects.create(actor=users.SHELL, action="keys.rotate", target=source)
        self.stdout.write(f"Values encrypted again with the first key in {source}: {count}.")
        if isinstance(settings.KEYS, keys.KeyFiles):
            self.stdout.write("That key is new, so make a new backup.")
        elif len(settings.KEYS.encryption()) > 1:
            self.stdout.write("The other keys can now be taken out.")
        else:
            self.stdout.write("To change the key, put one from `keys generate` before it.")
