"""Celery's messages as files, for a machine on which Redis cannot be had."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # The stubs of the two base classes disagree on this signature.
    def _put(self, queue: str, message: object, **_: Any) -> None:  # type: ignore[override]
        # kombu writes in place, so a worker can read half a message, which kills it.
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}")
        draft.write_text(dumps(message))
        draft.rename(f"{draft}.{queue}.msg")


class Transport(filesystem.Transport):
    Channel = Channel
