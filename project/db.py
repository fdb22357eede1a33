"""Transactions that write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import InterfaceError, InternalError, OperationalError, connection, transaction

DATABASE_AWAY = (OperationalError, InterfaceError, InternalError)
"""These say nothing about the work, which may be tried again."""

_one_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    # SQLite has one writer, and the others sleep and retry. A lock queues them at no cost.
    with _one_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        if connection.vendor == "postgresql":
            # A worker that is paused in mid-commit would keep its job's row from everyone else.
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")
        yield
