"""Keeps the node's signals until Stackyard collects them: a file a handle, a line a signal."""

import hashlib
import json
import os
import pwd
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

MOST_BYTES, MOST_KEPT = 65536, 2**26


class Handler(BaseHTTPRequestHandler):
    protocol_version, timeout = "HTTP/1.1", 30

    def body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.take(int(self.headers.get("Content-Length", 0)), MOST_BYTES)
        body = b""
        while True:
            chunk = self.take(int(self.rfile.readline(99), 16), MOST_BYTES - len(body))
            self.rfile.readline(2)
            if not chunk:
                return body
            body += chunk

    def take(self, size: int, most: int) -> bytes:
        if not 0 <= size <= most:
            raise ValueError("A signal has 65536 bytes at most.")
        data = self.rfile.read(size)
        if len(data) < size:
            raise ValueError("The signal was cut short.")
        return data

    def keep(self) -> None:
        body = self.body().strip() or b"{}"
        fields = json.loads(body.decode())
        if not isinstance(fields, dict):
            raise ValueError("The signal must be a JSON object.")
        if fields.get("Status", fields.get("status", "SUCCESS")) not in ("SUCCESS", "FAILURE"):
            raise ValueError("The status must be SUCCESS or FAILURE.")
        token = self.path.split("?")[0].partition("/signals/")[2].strip("/")
        token = token or self.headers.get("X-Auth-Token", "")
        if not token:
            raise ValueError("The signal names no handle.")
        if sum(each.stat().st_size + 4096 for each in Path().iterdir()) > MOST_KEPT:
            raise ValueError("The node has no room for more signals.")
        with Path(hashlib.sha256(token.encode()).hexdigest()).open("ab", 0) as file:
            # The first line end closes a line that a power cut left open.
            file.write(b"\n" + body.replace(b"\n", b" ") + b"\n")
            os.fsync(file.fileno())

    def do_PUT(self) -> None:
        try:
            self.keep()
            status, words = 200, "Received."
        except ValueError as error:
            status, words = 400, str(error)
        self.send_response(status)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(json.dumps({"message": words}).encode() + b"\n")

    do_POST = do_PUT


if __name__ == "__main__":
    port, folder, user = sys.argv[1:]
    ThreadingTCPServer.allow_reuse_address = True
    server = ThreadingTCPServer(("127.0.0.1", int(port)), Handler)
    os.chdir(folder)
    account = pwd.getpwnam(user)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    if not os.fork():  # cloud-init goes on only now that the port is open.
        os.setsid()
        server.serve_forever()
