"""The address that the dashboard listens on."""

import os
import socket
from argparse import ArgumentParser

from project.errors import Refused
from project.site import environment

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (%(default)s)")
    parser.add_argument(
        "--port",
        type=environment.port,
        default=environment.DEFAULT_PORT,
        metavar="N",
        help="the dashboard's port (%(default)s)",
    )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise Refused(f"Cannot listen on port {port} of {host}: {cause}.") from None


def answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((EVERY_ADDRESS.get(host, host), port), timeout=1).close()
    except OSError:
        return False
    return True


def url(host: str, port: int) -> str:
    """Where a browser finds the dashboard."""
    name = EVERY_ADDRESS.get(host, host)
    own = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    return os.environ.get("STACKYARD_URL", "").rstrip("/") or own
