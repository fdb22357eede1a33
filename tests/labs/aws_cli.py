"""The real AWS CLI. It pins botocore and more, so it has a virtual environment to itself."""

import subprocess
import sys
import venv

from tests.labs import needs
from tests.labs.needs import unavailable

FOLDER = needs.CACHE / "aws-cli"
PROGRAM = FOLDER / "bin/aws"


def install():
    """It downloads, so it must come before pytest leaves the network."""
    if PROGRAM.exists() and (FOLDER / "bin/python").exists():
        return
    print("Installing the AWS CLI", flush=True)
    venv.create(FOLDER, clear=True, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", FOLDER / "bin/python", "install", "-qq"]
    if subprocess.run([*pip, "--no-compile", "awscli>=1.40,<2"], check=False).returncode:
        print("Could not install the AWS CLI, so its tests cannot run.", flush=True)


def client(site, home):
    """A function that runs `aws cloudformation ...` on a Site's simulator, as its `admin`."""
    if not PROGRAM.exists():
        unavailable("The AWS CLI is not installed. `./run test --slow` installs it.")
    key = site.json("access-key", "create", "admin", "--provider", "simulator")
    environment = {f"AWS_{name.upper()}": value for name, value in key.items()}
    environment |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    environment["HOME"] = str(home)

    def aws(*words, succeeds=True):
        command = [PROGRAM, "--endpoint-url", f"{site.url}/cloudformation/", "cloudformation"]
        done = subprocess.run(
            [*command, *words], env=environment, capture_output=True, text=True, timeout=120
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    return aws
