"""Stackyard as its users install it: by pip, in a new environment outside the checkout."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tests.labs import needs
from tests.labs.needs import unavailable

CHECKOUT = Path(__file__).parents[2]
FOLDER = needs.CACHE / "installs"


def build_wheel(folder):
    """With the build tools of this environment, so it needs no network."""
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    return next(Path(folder).glob("*.whl"))


def install():
    """It downloads, so it must come before pytest leaves the network."""
    with tempfile.TemporaryDirectory() as folder:
        for name, source in ("wheel", build_wheel(folder)), ("git", f"git+{CHECKOUT.as_uri()}"):
            print(f"Installing Stackyard from {name}", flush=True)
            venv.create(FOLDER / name, clear=True, symlinks=True)
            pip = [sys.executable, "-m", "pip", "--python", FOLDER / name / "bin/python", "install"]
            done = subprocess.run(
                [*pip, "--no-compile", source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            (FOLDER / name / "pip.log").write_bytes(done.stdout)


def environment(name):
    """The folder of the one from `wheel` or from `git`. If pip failed, so does the test."""
    log = FOLDER / name / "pip.log"
    if not log.exists():
        unavailable(f"Stackyard is not installed from {name}. `./run test --all` installs it.")
    assert (FOLDER / name / "bin/stackyard").exists(), log.read_text()
    return FOLDER / name
