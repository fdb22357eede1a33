"""A real PostgreSQL and a real Redis. They listen on Unix sockets, which any namespace reaches."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tests.labs import needs
from tests.labs.processes import Process


def find_initdb():
    """Debian keeps the server's programs off the PATH."""
    return shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )


@contextmanager
def postgres(parent="/tmp"):
    """Yields a Process with a `url`, for DATABASE_URL."""
    initdb = Path(find_initdb() or needs.unavailable("PostgreSQL is not installed")).resolve()
    with tempfile.TemporaryDirectory(prefix="postgres-", dir=parent) as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # Which PostgreSQL refuses to be.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        subprocess.run(
            [
                initdb,
                "-D",
                "data",
                "-U",
                "stackyard",
                "--auth=trust",
                "-E",
                "UTF8",
                "--locale=C",
                "-N",
            ],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        tuning = ["-c", "listen_addresses=", "-c", "fsync=off", "-c", "max_connections=300"]
        server = Process(
            [initdb.with_name("postgres"), "-D", "data", "-k", folder, *tuning],
            Path(folder, "log"),
            ready=["ready to accept connections"],
            stop_signal=signal.SIGINT,  # With SIGTERM, it would wait for its clients to leave.
            **options,
        )
        server.url = f"postgresql://stackyard@{quote(folder, safe='')}/postgres"
        with server:
            yield server


@contextmanager
def redis():
    """Yields a Process with a `url`, for REDIS_URL. It forgets everything when it restarts."""
    program = needs.program("redis-server")
    with tempfile.TemporaryDirectory(prefix="redis-", dir="/tmp") as folder:
        socket = Path(folder, "socket")
        command = [program, "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder]
        server = Process(command, Path(folder, "log"), ready=["eady to accept connections"])
        server.url = f"redis+socket://{socket}"
        with server:
            yield server
