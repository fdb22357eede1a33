from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from project.networks import tokens, users
from project.networks.models import AuditRecord


class Command(BaseCommand):
    help = "Make a token for the HTTP API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new token, which is shown only once")
        create.add_argument("username")

    def handle(self, *_: str, username: str, **options: Any) -> None:
        token = tokens.create(users.named(username))
        AuditRecord.objects.create(actor="(command line)", action="token.create", target=username)
        self.stdout.write(token)
