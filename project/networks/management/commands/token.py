from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from project.errors import Refused
from project.networks import tokens, users
from project.networks.forms import TokenForm


class Command(BaseCommand):
    help = "Make a token for the HTTP API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new token, which is shown only once")
        create.add_argument("username")
        create.add_argument("--name", default=tokens.NAME, help="what will use it")
        create.add_argument("--days", default=tokens.DAYS, help="until it expires (%(default)s)")

    def handle(self, *_: str, username: str, **options: Any) -> None:
        form = TokenForm(options)
        if form.errors:
            raise Refused(" ".join(f"--{name}: {said[0]}" for name, said in form.errors.items()))
        token = tokens.create(users.named(username), actor=users.SHELL, **form.cleaned_data)
        self.stdout.write(token)
