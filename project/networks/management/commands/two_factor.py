from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from project.networks import two_factor, users


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        reset = actions.add_parser("reset", help="forget the user's app and recovery codes")
        reset.add_argument("username")

    def handle(self, *_: str, username: str, **options: Any) -> None:
        two_factor.reset(users.named(username))
        self.stdout.write(f"Two-factor sign-in is off for {username}.")
