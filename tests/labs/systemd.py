"""A Debian machine under a real systemd: the node image, in the tests' own network namespace."""

import re
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path

from nodes.drivers.containers import disk, image
from tests.labs import needs
from tests.labs.installs import CHECKOUT
from tests.labs.processes import wait_until

PYTHON = f"python{sysconfig.get_python_version()}"
# What apt and pip would do, had they a network.
INSTALL = f"""
cp --no-clobber /mnt/libraries/* /usr/lib/*-linux-gnu/
/mnt/python/bin/{PYTHON} -m venv --without-pip /opt/stackyard
printf '%s\\n' /mnt/checkout /mnt/packages >/opt/stackyard/lib/{PYTHON}/site-packages/stackyard.pth
sed '1c#!/opt/stackyard/bin/python' /mnt/checkout/manage.py >/opt/stackyard/bin/stackyard
chmod 755 /opt/stackyard/bin/stackyard
"""
HAS_BOOTED = "! systemctl is-active --quiet multi-user.target || echo yes"


class Machine:
    def __init__(self, pid):
        self.inside = ["nsenter", f"--target={pid}", "--mount", "--pid", "--uts", "--ipc"]
        self.inside += ["env", "--ignore-environment", "--chdir=/root", "HOME=/root"]
        self.inside += ["PATH=/usr/local/sbin:/usr/sbin:/usr/bin"]

    def run(self, script):
        """What it prints, as root."""
        done = subprocess.run([*self.inside, "sh", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def _shared():
    redis = needs.program("redis-server")
    modules = Path(sysconfig.get_config_var("DESTSHARED")).glob("*.so")
    linked = subprocess.check_output(["ldd", redis, sys.executable, *modules], text=True)
    return {
        CHECKOUT: "/mnt/checkout",
        sys.base_prefix: "/mnt/python",
        sysconfig.get_path("purelib"): "/mnt/packages",
        redis: "/usr/bin/redis-server",
        **{each: f"/mnt/libraries/{Path(each).name}" for each in re.findall(r"=> (/\S+)", linked)},
    }


@contextmanager
def machine(engine, shared):
    """With Stackyard in /opt/stackyard, Redis, and the `shared` folders, all read-only."""
    with engine.calling() as api:
        config = api.create_host_config(
            binds=[f"{here}:{there}:ro" for here, there in (_shared() | shared).items()],
            network_mode="host",
            cap_add=["SYS_ADMIN"],  # Without it, systemd leaves out a sandbox and says nothing.
        )
        init = [*disk.SYSTEMD, "systemd.mask=ssh.service"]  # It has no host key.
        made = api.create_container(image.REFERENCE, init, host_config=config)["Id"]
    try:
        api.start(made)
        started = Machine(api.inspect_container(made)["State"]["Pid"])
        wait_until(lambda: started.run(HAS_BOOTED), "the boot")
        started.run(INSTALL)
        yield started
    finally:
        api.remove_container(made, force=True)
