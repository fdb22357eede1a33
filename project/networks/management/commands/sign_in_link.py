from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from project.networks import sign_in, users
from project.site.preparation import ADMINISTRATOR


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default=ADMINISTRATOR)

    def handle(self, *_: str, username: str, **options: Any) -> None:
        link = sign_in.link_for(user := users.named(username))
        users.audit(user, "link.create", actor=users.SHELL)
        self.stdout.write(settings.SITE_URL + link)
