"""Calls to AWS's services: paged, with errors in plain words."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from nodes.drivers.aws.errors import AwsError, unless
from nodes.drivers.aws.settings import AwsSettings

if TYPE_CHECKING:
    from nodes.drivers.aws.sdk import Connector

T = TypeVar("T")
Item: TypeAlias = dict[str, Any]
"""Something as AWS describes it."""

PATIENCE_SECONDS = 120.0
FIRST_PAUSE_SECONDS = 0.25


def given(**fields: Any) -> Item:
    """Without the fields that ask for nothing, which boto3 wants left out."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def patiently(step: Callable[[], T]) -> T:
    """For a later step of one piece of work, where giving up would waste the earlier ones."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, FIRST_PAUSE_SECONDS
    while True:
        try:
            return step()
        except AwsError as error:
            if not error.passing or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 2, 5)


class Clients:
    """Makes each of boto3's clients once, when it is first needed."""

    def __init__(self, account: str, settings: AwsSettings, allowed: Callable[[str], bool]) -> None:
        self._arguments = account, settings, allowed
        self._made: dict[str, Any] = {}
        self._lock = threading.Lock()

    @cached_property
    def connector(self) -> "Connector":
        from nodes.drivers.aws.sdk import Connector

        return Connector(*self._arguments)

    def get(self, service: str) -> Any:
        with self._lock:
            if service not in self._made:
                self._made[service] = self.connector.client(service)
            return self._made[service]


class Service:
    def __init__(self, clients: Clients, name: str) -> None:
        self._clients, self._name = clients, name

    def __call__(self, operation: str, **fields: Any) -> Item:
        def send(client: Any) -> Item:
            answer: Item = getattr(client, operation)(**given(**fields))
            return answer

        if "ClientToken" in fields:  # AWS answers a repeat with what the first request made.
            with unless("NoAnswer"):
                return self._using(send)
        return self._using(send)

    def every(self, operation: str, key: str, **fields: Any) -> list[Any]:
        """What is under the key on all pages."""

        def gather(client: Any) -> list[Any]:
            if client.can_paginate(operation):
                pages = client.get_paginator(operation).paginate(**given(**fields))
            else:
                pages = [getattr(client, operation)(**given(**fields))]
            return [item for page in pages for item in page.get(key, ())]

        return self._using(gather)

    def _using(self, action: Callable[[Any], T]) -> T:
        from nodes.drivers.aws.sdk import in_plain_words

        result: T = in_plain_words(lambda: action(self._clients.get(self._name)))
        return result
