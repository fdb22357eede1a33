"""A mock of what lies beyond the host: a second namespace behind a veth, with no way out either."""

import ctypes
import functools
import shlex
import socketserver
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import IPv4Address
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from nodes.drivers.containers import surroundings
from tests.labs.namespace import CLONE_NEWNET

HOST, NEIGHBOUR = "203.0.113.1", "203.0.113.2"
INTERNET = "198.51.100.7"
PRIVATE, LINK_LOCAL = "192.168.77.7", "169.254.7.7"
RESOLVER, MIRROR = "192.168.77.53", "192.168.77.80"
MIRROR_NAME = "packages.test"
PROXY_PORT = 3142
HOST_PORT = 8099
LISTEN = """#!/bin/sh
for port in 80 81; do
    python3 -m http.server $port &
    until curl -s -o /dev/null localhost:$port; do sleep 0.05; done
done
"""
PROBE = """
import socket, sys
from concurrent.futures import ThreadPoolExecutor
def probe(end):
    try:
        socket.create_connection(end.rsplit(":", 1), 1).close()
    except OSError:
        return ""
    return end
print(*ThreadPoolExecutor(32).map(probe, sys.argv[1:]))
"""


def python(yard, node, program, *arguments):
    return yard.run(node, shlex.join(["sudo", "python3", "-c", program, *map(str, arguments)]))


def reached(yard, node, *ends):
    """Those of the ends to which the node's root can connect. With no node, the host tries."""
    if node is None:
        return set(subprocess.check_output(["python3", "-c", PROBE, *ends], text=True).split())
    result = python(yard, node, PROBE, *ends)
    assert result.exit_code == 0, result.stderr
    return set(result.stdout.split())


def at(node, port):
    return f"{node.facts['address']}:{port}"


def shell(script, folder=None):
    subprocess.run(["sh", "-ec", script], check=True, cwd=folder, stdout=subprocess.DEVNULL)


class Files(SimpleHTTPRequestHandler):
    """Also a proxy, which has the same files for every host."""

    def translate_path(self, path):
        return super().translate_path(urlsplit(path).path)

    def log_message(self, *_):
        pass


class Resolver(socketserver.BaseRequestHandler):
    """Knows one name."""

    def handle(self):
        query, sock = self.request
        question = query[12 : query.index(b"\0", 12) + 5]
        known = question == b"\x08packages\x04test\0\0\1\0\1"
        answer = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + IPv4Address(MIRROR).packed if known else b""
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([known]) + bytes(4)
        sock.sendto(header + question + answer, self.client_address)


class Web(ThreadingHTTPServer):
    def server_bind(self):
        socketserver.TCPServer.server_bind(self)  # HTTPServer's would look its own name up.


def web(port, folder):
    return Web(("", port), functools.partial(Files, directory=folder))


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def _servers(folder):
    """Run in a thread of its own, which moves into the world."""
    with Path("/run/netns/world").open() as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "authority.crt", folder / "key.pem")
    secure = web(443, folder)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    resolver = socketserver.UDPServer((RESOLVER, 53), Resolver)
    return [web(80, folder), web(PROXY_PORT, folder), secure, resolver]


def _stock(folder):
    (folder / "package/DEBIAN").mkdir(parents=True)
    (folder / "package/DEBIAN/control").write_text(
        "Package: greeting\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: test\n"
    )
    (folder / "resolv.conf").write_text(f"nameserver {RESOLVER}\n")
    (folder / "sources.list").write_text(f"deb https://{MIRROR_NAME}/ ./\n")
    (folder / "apt.conf").write_text(
        f'Dir::Etc::sourcelist "{folder}/sources.list"; Dir::Etc::sourceparts "-";\n'
        f'Acquire::http::Proxy "http://me:hunter2@{MIRROR_NAME}:{PROXY_PORT}";\n'
        'Acquire::https::Proxy "DIRECT";\n'
    )
    shell(
        f"""
        dpkg-deb --build package greeting.deb
        (cat package/DEBIAN/control; echo Filename: greeting.deb
         echo Size: $(stat -c %s greeting.deb); echo SHA256: $(sha256sum <greeting.deb | head -c 64)
        ) >Packages
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \
            -out authority.crt -subj /CN={MIRROR_NAME} -addext subjectAltName=DNS:{MIRROR_NAME}
        """,
        folder,
    )


@contextmanager
def world(folder):
    """Meanwhile the host's resolver, mirror, proxy and extra authority are the world's."""
    _stock(folder)
    with ExitStack() as stack:
        shell("ip netns add world")
        stack.callback(shell, "ip link delete uplink; ip netns delete world")
        shell(f"""
            ip link add uplink type veth peer name eth0 netns world
            ip address add {HOST}/24 dev uplink; ip link set uplink up
            ip -n world address add {NEIGHBOUR}/24 dev eth0; ip -n world link set eth0 up
            for address in {INTERNET} {PRIVATE} {LINK_LOCAL} {RESOLVER} {MIRROR}; do
                ip -n world address add $address dev eth0; ip route add $address via {NEIGHBOUR}
            done
        """)
        with ThreadPoolExecutor(1) as pool:
            for server in pool.submit(_servers, folder).result():
                stack.enter_context(serving(server))
        # Mounts are private to the test namespace.
        subprocess.run(["mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf"], check=True)
        stack.callback(shell, "umount /etc/resolv.conf")
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("APT_CONFIG", str(folder / "apt.conf"))
        patch.setattr(surroundings, "LOCAL_CERTIFICATES", folder)
        yield
