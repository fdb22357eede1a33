"""`./run test`: installs what the tests need, then runs pytest on one or both databases."""

import os
import shutil
import subprocess
import sys

from pytest import ExitCode

from project.errors import Refused
from project.site import packages
from tests.labs import aws_cli, installs, nginx, openstack, postgres

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def install(both_databases, everything):
    present = {
        "chromium": any(map(shutil.which, BROWSERS)),
        "redis-server": shutil.which("redis-server"),
        "procps": shutil.which("ps"),
        "postgresql": postgres.find_initdb() or not both_databases,
    }
    for package in (name for name, found in present.items() if not found):
        print(f"Installing {package}", flush=True)
        try:
            packages.install([package], may_ask=False)
        except Refused as refusal:
            print(f"Could not install {package}, so its tests cannot run. {refusal}", flush=True)
    subprocess.run([sys.executable, "-m", "tests.labs.containers"], check=False)
    if both_databases:
        aws_cli.install()
    if everything:
        installs.install()
        nginx.install()
        openstack.install()


def pytest(arguments, **environment):
    # The whole suite is spread over the cores. Chosen tests run in one process, for the debugger.
    # Tests on real parts often wait, so there is one process more than there are cores.
    spread = [f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=loadfile"]
    options = spread if set(arguments) <= {"--slow", "--all", "--database-only"} else []
    command = [sys.executable, "-m", "pytest", *options, *arguments]
    return subprocess.run(command, env=os.environ | environment, check=False).returncode


def main(arguments):
    everything = "--all" in arguments
    both_databases = everything or "--slow" in arguments
    install(both_databases, everything)
    # A shell's DATABASE_URL and REDIS_URL may be those of a site in use.
    status = pytest(arguments, DATABASE_URL="", REDIS_URL="")
    if status or not both_databases:
        return status
    if not (postgres.find_initdb() and shutil.which("redis-server")):
        print("Skipped the run on PostgreSQL and Redis, which are not both installed.")
        return int(os.environ.get("CI") == "true")
    print("The tests that use the database, again on PostgreSQL and Redis", flush=True)
    with postgres.postgres() as database, postgres.redis() as broker:
        urls = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        # One step less: the labs take long, and what they test does not depend on the database.
        again = ["--slow" if each == "--all" else each for each in arguments if each != "--slow"]
        status = pytest([*again, "--database-only"], **urls)
    return 0 if status == ExitCode.NO_TESTS_COLLECTED else status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
