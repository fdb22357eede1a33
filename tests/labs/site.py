"""Stackyard as real processes on a scratch home: `with Site(tmp_path) as site: ...`."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import requests

from project.site import keys
from project.site.home import Home
from tests.labs import postgres
from tests.labs.processes import Process, free_port, is_alive, send, wait_until

STACKYARD = [sys.executable, "-u", Path(__file__).parents[2] / "manage.py"]


class Installation:
    """A home and its commands, with nothing running."""

    program = STACKYARD

    def __init__(self, folder, environment=None):
        self.folder = Path(folder)
        self.home = self.folder.resolve() / "home"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port, self.signal_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("STACKYARD_", "DATABASE_URL", "REDIS_URL"))
        }
        self.environment["STACKYARD_HOME"] = str(self.home)
        self.environment["DOCKER_HOST"] = "unix:///nonexistent/engine.sock"  # Not the machine's.
        self.environment["STACKYARD_SIGNAL_PORT"] = str(self.signal_port)
        self.environment.update(environment or {})

    def command(self, *arguments, check=True, timeout=120, **environment):
        """Runs `stackyard ARGUMENTS`, and returns the CompletedProcess."""
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self.command(*arguments, "--json").stdout)

    def python(self, code, **environment):
        """What the code prints when it runs against this home."""
        return self.command("shell", "-v", "0", "-c", code, **environment).stdout.strip()

    def process(self, name, *arguments, ready=()):
        log = self.folder / f"{name}.log"
        return Process([*self.program, *arguments], log, ready, env=self.environment)

    def sign_in_link(self):
        """A new one, for `admin`."""
        printed = self.command("sign-in-link", "admin").stdout
        return self.url + re.search(r"https?://[^/]+(/\S+)", printed)[1]

    @cached_property
    def token(self):
        return self.command("token", "create", "admin").stdout.strip()

    def api(self, method, path, body=None):
        """Calls `/api/v1/PATH` as `admin`, and returns the Response."""
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{self.url}/api/v1/{path}"
        return requests.request(method, url, json=body, headers=headers, timeout=90)


class Running(Installation):
    def __enter__(self):
        with ExitStack() as cleanup:
            self._open(cleanup)
            cleanup.callback(self.stop)
            self.start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def signal(self, name, number):
        """For example `site.signal("jobs", signal.SIGSTOP)`."""
        os.kill(self.pids()[name], number)

    def kill(self):
        """`kill -9` of every process of Stackyard's."""
        pids = self.pids().values()
        for pid in pids:
            send(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(is_alive, pids)), "every process to die")

    def restart(self):
        self.stop()
        self.start()


class Site(Running):
    """`stackyard up`. Only with `containers=True` can it make real nodes."""

    def __init__(self, folder, *, containers=False, environment=None):
        super().__init__(folder, environment)
        self._containers = containers
        arguments = ["--port", self.port, *([] if containers else ["--without", "containers"])]
        ready = ["Ctrl-C stops", "Ready for jobs", "Ready for plans"]
        self.up = self.process("up", "up", *arguments, ready=ready)

    def _open(self, cleanup):
        if self._containers:
            from tests.labs import containers

            containers.require()
            containers.give_image(self.home)
            cleanup.callback(containers.clear, self.home)

    def start(self):
        self.up.start()
        if self._containers:
            wait_until(lambda: "image" not in self.pids(), "the node image", 180)
            assert not self.problems(), self.up.output

    def stop(self):
        return self.up.stop()

    @property
    def printed_link(self):
        return re.search(r"^ +(http\S+)$", self.up.output, re.MULTILINE)[1]

    def pids(self):
        """By name: up, redis, web (which takes signals too), jobs, plans, and perhaps podman."""
        return Home(self.home).state()["pids"]

    def problems(self):
        return Home(self.home).state()["problems"]


class Cluster(Running):
    """Several machines in miniature: `postgres`, `redis` and `processes`, each a Process.

    Nothing here starts a killed process again: `cluster.processes["worker1"].restart()` does.
    """

    def _open(self, cleanup):
        self.postgres = cleanup.enter_context(postgres.postgres())
        self.redis = cleanup.enter_context(postgres.redis())
        self.environment.update(line.split("=", 1) for line in keys.new_variables().splitlines())
        self.environment.update(DATABASE_URL=self.postgres.url, REDIS_URL=self.redis.url)
        self.environment.setdefault("STACKYARD_URL", self.url)
        self.processes = {
            "web": self.process("web", "web", "--port", self.port, ready=["Listening"]),
            "signals": self.process("signals", "signals"),
        }
        for name in ("worker1", "worker2", "worker3"):
            self.processes[name] = self.process(name, "worker", ready=["Ready for"])

    def start(self):
        for process in self.processes.values():
            process.launch()
        for process in self.processes.values():
            process.wait_for(*process.ready)

    def stop(self):
        for process in self.processes.values():
            process.stop(signal.SIGKILL)

    def pids(self):
        """By name: web, signals, worker1, worker2 and worker3."""
        return {name: process.pid for name, process in self.processes.items()}
