import gc
import os
import threading
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.utils.module_loading import import_string

from project.site import listening


class Command(BaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        listening.add_arguments(parser)
        parser.add_argument("--signals", action="store_true", help="run the signal listener too")

    def handle(self, *_: str, host: str, port: int, signals: bool, **options: Any) -> None:
        import uvicorn  # Slow to import.

        if not os.environ.get("STACKYARD_URL"):
            name = f"[{host}]" if ":" in host else host
            settings.ALLOWED_HOSTS.append("*" if host in listening.EVERY_ADDRESS else name)
        config = uvicorn.Config(
            "project.asgi:application",
            lifespan="off",
            ws="websockets-sansio",
            ws_max_size=64 * 1024,
            ws_per_message_deflate=False,  # The lengths of frames would hint at typed secrets.
            log_config=None,
            access_log=False,  # A sign-in link's path is a secret.
            server_header=False,
            timeout_graceful_shutdown=2,  # Or an open stream would hold up the exit.
        )
        config.load()
        import_module(settings.ROOT_URLCONF)  # Now, so that the first visitor does not wait.
        import_module("project.celery").load_for_sending()
        if signals:
            _listen_for_signals()
        # This thread's connection stays open. By it a restore knows that the site is running, and
        # SQLite keeps the files without which it could not even read on a full disk.
        gc.freeze()
        with listening.listen(host, port) as listener:
            self.stdout.write(f"Listening on port {port} of {host}.")
            uvicorn.Server(config).run([listener])


def _listen_for_signals() -> None:
    """In a thread, since one more process would cost 70 MB. It has a port of its own."""
    serve = import_string(settings.SIGNAL_LISTENER)
    threading.Thread(target=serve, args=(threading.Event(),), daemon=True).start()
