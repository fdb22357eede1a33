import os
import signal
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand
from django.db import connection

from project.errors import Refused
from project.networks.sign_in import link_for
from project.site import broker, listening, packages, services, status
from project.site.models import Installation
from project.site.signals import prepared
from project.site.supervisor import Supervisor


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        listening.add_arguments(parser)
        parser.add_argument("--yes", action="store_true", help="install what is missing unasked")
        parser.add_argument("--no-link", action="store_true", help="print no sign-in link")
        parser.add_argument(
            "--without",
            action="append",
            default=[],
            choices=settings.UP_PARTS,
            help="neither install nor start this part",
        )

    def handle(self, *_: str, host: str, port: int, yes: bool, **options: Any) -> None:
        with _only_one():
            url = listening.url(host, port)
            with listening.listen(host, port):
                settings.DATA.record(url=url, host=host, signal_port=_signal_port())
            settings.DATA.record(without=options["without"])
            parts = services.parts(options["without"])
            problems = self._install([part.missing_packages() for part in parts], yes)
            wanted = [service for part in parts for service in part.services()]
            prepared.send(Installation)
            problems += [problem for part in parts for problem in part.problems()]
            status.report("machine", problems)
            for problem in problems:
                self._say(f"warning: {problem}")

            stop = _stop_on_signals()
            with Supervisor(wanted + services.own_services(host, port), self._say):
                while not stop.wait(0.05):
                    if listening.answers(host, port):
                        self._welcome(url, with_link=not options["no_link"])
                        stop.wait()
                self._say("Stopping. Nodes keep running, and jobs go on at the next start.")

    def _install(self, groups: list[list[str]], yes: bool) -> list[str]:
        """Each group by itself, so that one unknown package does not keep out all the others."""
        names = ", ".join(name for group in groups for name in group)
        if not names:
            return []
        self._say(f"These system packages are missing: {names}")
        if not (yes or _agrees("Install them?")):
            return [f"Not installed: {names}. `stackyard up --yes` installs them."]
        problems = []
        for group in filter(None, groups):
            self._say(f"Installing {', '.join(group)}…")
            try:
                packages.install(group)
            except Refused as refusal:
                problems.append(f"Could not install {', '.join(group)}. {refusal}")
        return problems

    def _welcome(self, url: str, *, with_link: bool) -> None:
        lines = [f"\nStackyard is running at {url}/ with its data in {settings.HOME}"]
        user = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
        if user and with_link:
            lines.append(f"Sign in as {user} with this link, which works once:")
            lines.append(f"\n    {url}{link_for(user)}\n")
        lines.append("`stackyard sign-in-link` prints a new link. Ctrl-C stops everything.\n")
        self._say("\n".join(lines))  # At once, so that no service's output lands in between.
        connection.close()

    def _say(self, text: str) -> None:
        with suppress(OSError):  # A closed terminal must not block the services.
            self.stdout.write(f"{text}\n")
            self.stdout.flush()


@contextmanager
def _only_one() -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(settings.DATA.lock("up", wait=False))
        except BlockingIOError:
            raise Refused(
                f"Stackyard is already running on {settings.HOME}, at {settings.SITE_URL}/. "
                "Stop it first, or set STACKYARD_HOME to another folder."
            ) from None
        held.callback(broker.clear_up)
        held.callback(status.note, pids={}, problems=[], without=[])
        settings.DATA.record(pids={"up": os.getpid()}, problems=[])
        yield


def _signal_port() -> int:
    """The port of the last start if it is free, since nodes have been told that one."""
    try:
        listener = listening.listen("0.0.0.0", settings.SIGNAL_PORT)
    except Refused as refusal:
        if os.environ.get("STACKYARD_SIGNAL_PORT"):
            raise Refused(f"{refusal} STACKYARD_SIGNAL_PORT asks for that port.") from None
        listener = listening.listen("0.0.0.0", 0)
    with listener:
        return int(listener.getsockname()[1])


def _agrees(question: str) -> bool:
    with suppress(EOFError):
        return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    return False


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Ignored under nohup.
        signal.signal(signal.SIGHUP, lambda *_: stop.set())
    return stop
