import signal
import threading
from typing import Any

from django.core.management.base import BaseCommand

from stacks.signals.listener import serve


class Command(BaseCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        listener = threading.Thread(target=serve, args=[stop])
        listener.start()
        listener.join()
