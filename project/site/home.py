"""The data directory, and files in it that several processes read and write."""

import errno
import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from django.core.exceptions import ImproperlyConfigured

LONGEST_SOCKET_PATH = 103  # Linux allows 107 bytes, and macOS 103.
SHARED_FOLDERS = ("/", "/dev/shm", "/home", "/opt", "/srv", "/tmp", "/var", "/var/lib", "/var/tmp")


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.secret_key = path / "keys" / "secret"
        self.encryption_keys = path / "keys" / "encryption"
        self.queue = path / "queue"
        self._state = path / "up.json"

    @classmethod
    def locate(cls) -> "Home":
        given = os.environ.get("STACKYARD_HOME")
        path = Path(given or platformdirs.user_data_dir("stackyard")).expanduser().resolve()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if str(path) in SHARED_FOLDERS:  # Made private by root, it would break the machine.
                raise PermissionError(errno.EPERM, "Everybody shares it")
            path.chmod(0o700)
        except OSError as error:
            raise ImproperlyConfigured(
                f"{path} cannot hold the data: {error.strerror}. Set STACKYARD_HOME to a folder "
                "of your own."
            ) from None
        return cls(path)

    @property
    def redis_socket(self) -> Path:
        socket = self.path / "redis.sock"
        if len(bytes(socket)) <= LONGEST_SOCKET_PATH:
            return socket
        # Not TMPDIR, since processes that were started from different shells must agree.
        digest = hashlib.sha256(bytes(self.path)).hexdigest()[:16]
        return Path("/tmp", f"stackyard-{digest}", socket.name)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True, shared: bool = False) -> Iterator[None]:
        """Exclude other processes. The system lets go when the holder dies, however it dies."""
        with (self.path / f"{name}.lock").open("w") as file:
            mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            fcntl.flock(file, mode if wait else mode | fcntl.LOCK_NB)
            yield

    def state(self) -> dict[str, Any]:
        """What `up` last recorded: its address, broker, processes and problems."""
        try:
            return dict(json.loads(self._state.read_text())) if self._state.exists() else {}
        except (ValueError, TypeError):
            raise ImproperlyConfigured(f"{self._state} is damaged. Remove it.") from None

    def record(self, **values: object) -> None:
        with self.lock("state"):
            write_privately(self._state, json.dumps(self.state() | values, indent=2))


def write_privately(path: Path, text: str) -> None:
    """Replace a file, under the caller's lock. No reader or power cut finds half of it."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    try:
        draft.write_text(text)
    except OSError as error:
        error.filename = str(path)  # A failed write names no file.
        raise
    put_in_place(draft, path)


def put_in_place(draft: Path, path: Path) -> None:
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
