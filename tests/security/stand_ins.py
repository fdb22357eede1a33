"""What stands for the host's files, commands and services, and notices when it is touched."""

import json
import os
import re
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from nodes.ssh import keys

CONTENT = "for-the-hosts-eyes-only"
ELSEWHERE = "127.0.0.2"


class _Service(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.was_reached = True


class _Cloud(BaseHTTPRequestHandler):
    """A Keystone. Under /redirect and /catalog, it points at the host's service."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoints = [{"interface": "public", "url": self.server.target}]
        services = ("compute", "image", "network") if self.path.startswith("/catalog") else ()
        catalog = [{"type": each, "endpoints": endpoints} for each in (*services, "identity")]
        token = {"expires_at": "2999-01-01T00:00:00Z", "project": {"id": "p"}, "methods": []}
        self.send_response(307 if self.path.startswith("/redirect") else 201)
        self.send_header("Location", self.server.target + self.path)
        self.send_header("X-Subject-Token", "t")
        self.end_headers()
        self.wfile.write(json.dumps({"token": token | {"catalog": catalog}}).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _serve(stack, server):
    stack.enter_context(server)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    stack.callback(server.shutdown)
    return server


class StandIns:
    def __init__(self, folder, stack):
        self.file, self.marker = folder / "own.yaml", folder / "ran"
        self.file.write_text(CONTENT)
        os.utime(self.file, (0, self.file.stat().st_mtime))  # The first read moves this on.
        self.service = _serve(stack, socketserver.TCPServer(("127.0.0.1", 0), _Service))
        self.service.was_reached, self.port = False, self.service.server_address[1]
        cloud = _serve(stack, ThreadingHTTPServer((ELSEWHERE, 0), _Cloud))
        cloud.target = f"http://127.0.0.1:{self.port}"
        private, public = keys.generate()
        self._words = {
            "FILE": str(self.file),
            "COMMAND": f"touch {self.marker}",
            "URL": cloud.target,
            "HOST": "127.0.0.1",
            "ALIAS": "0x7f.0.0.1",
            "PORT": str(self.port),
            "CLOUD": f"http://{ELSEWHERE}:{cloud.server_port}",
            "PRIVATE_KEY": private,
            "PUBLIC_KEY": public,
        }

    def fill(self, value):
        if isinstance(value, dict):
            return {key: self.fill(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.fill(each) for each in value]
        if not isinstance(value, str):
            return value
        words = rf"\b({'|'.join(self._words)})\b"
        return self.port if value == "PORT" else re.sub(words, lambda x: self._words[x[0]], value)

    def touched(self, said=""):
        signs = {
            "file": self.file.stat().st_atime or CONTENT in said,
            "command": self.marker.exists(),
            "service": self.service.was_reached,
        }
        return [name for name, sign in signs.items() if sign]
