"""The part of `up` that gives Celery a broker: a private Redis, or else a folder."""

import os
import shutil
from contextlib import suppress

from django.conf import settings

from project.errors import Refused
from project.site.services import Service


def missing_packages() -> list[str]:
    return ["redis-server"] if _lacks_redis() else []


def services() -> list[Service]:
    settings.DATA.record(broker="files" if _lacks_redis() else "redis")
    if _lacks_redis():
        settings.DATA.queue.mkdir(exist_ok=True)
    server = _server()
    if not server or os.environ.get("REDIS_URL"):
        return []
    socket = settings.DATA.redis_socket
    socket.parent.mkdir(mode=0o700, exist_ok=True)
    if socket.parent.lstat().st_uid != os.getuid():
        raise Refused(f"{socket.parent} is for Redis's socket, but belongs to another user.")
    options = ["--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "600"]
    options += ["--dir", str(socket.parent), "--save", "", "--loglevel", "warning"]
    return [Service("redis", [server, *options], quiet=True)]


def clear_up() -> None:
    """Once Redis has stopped. Only a socket outside the home has a folder of its own."""
    socket = settings.DATA.redis_socket
    if socket.parent != settings.HOME:
        with suppress(OSError):
            socket.parent.rmdir()


def problems() -> list[str]:
    if not _lacks_redis():
        return []
    return ["Redis is not installed, so jobs are queued in files and start a little later."]


def _server() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def _lacks_redis() -> bool:
    return not (os.environ.get("REDIS_URL") or _server())
