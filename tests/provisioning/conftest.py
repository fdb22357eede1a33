import subprocess
import threading
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest


class Repository:
    """A real one, which git's own program serves over HTTP on loopback."""

    def __init__(self, folder):
        self.folder, self.token, self.requests = folder, None, 0
        folder.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *words):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        done = subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def __call__(self, request, respond):
        self.requests += 1
        if self.token and request.get("HTTP_AUTHORIZATION") != self.token:
            respond("401 Unauthorized", [])
            return []
        given = {name: each for name, each in request.items() if isinstance(each, str)}
        given |= {"GIT_PROJECT_ROOT": str(self.folder.parent), "GIT_HTTP_EXPORT_ALL": "1"}
        body = request["wsgi.input"].read(int(request["CONTENT_LENGTH"] or 0))
        command = ["git", "http-backend"]
        answer = subprocess.run(command, env=given, input=body, capture_output=True, check=False)
        head, _, body = answer.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        respond(headers.pop("Status", "200 OK"), list(headers.items()))
        return [body]


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "site.git")
    with make_server("127.0.0.1", 0, repository, handler_class=Quiet) as server:
        repository.url = f"http://127.0.0.1:{server.server_port}/site.git"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield repository
        server.shutdown()
