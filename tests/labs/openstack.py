"""The real OpenStack services on loopback, as `openstack-lab` beside this file runs them.

With STACKYARD_OPENSTACK_LAB set to the folder of a lab that is running, tests use that one.
"""

import ctypes
import fcntl
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from project.errors import Refused
from project.site import packages
from tests.labs import needs
from tests.labs.namespace import CLONE_NEWNET
from tests.labs.needs import unavailable

SCRIPT = Path(__file__).with_name("openstack-lab")
FOLDER = needs.CACHE / "openstack-lab"
IMAGE, KEY = "lab-image", "lab-key"
QUIET = pytest.mark.filterwarnings("ignore:::openstack", "ignore::PendingDeprecationWarning")


def install():
    """It downloads, so it must come before pytest leaves the network."""
    print("Installing the OpenStack lab", flush=True)
    try:
        if not shutil.which("cc"):
            packages.install(["gcc"])
    except Refused as refusal:
        print(refusal, flush=True)
    environment = os.environ | {"LAB_PYTHON": sys.executable}
    if subprocess.run([SCRIPT, "install", FOLDER], env=environment, check=False).returncode:
        print("Could not install the OpenStack lab, so its tests cannot run.", flush=True)


@contextmanager
def running():
    if folder := os.environ.get("STACKYARD_OPENSTACK_LAB"):
        with _network_of((Path(folder) / "run/keystone.pid").read_text().split()[0]):
            yield Lab(Path(folder))
        return
    if not (FOLDER / "pristine").is_dir():
        unavailable("The OpenStack lab is not installed. `./run test --all` installs it.")
    with FOLDER.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # There is one folder, and test files run side by side.
        subprocess.run([SCRIPT, "start", FOLDER], check=True)
        try:
            yield Lab(FOLDER)
        finally:
            subprocess.run([SCRIPT, "stop", FOLDER], check=True)


@contextmanager
def _network_of(pid):
    setns = ctypes.CDLL(None).setns
    with Path("/proc/self/ns/net").open() as ours, Path(f"/proc/{pid}/ns/net").open() as theirs:
        if not os.path.sameopenfile(ours.fileno(), theirs.fileno()):
            assert setns(theirs.fileno(), CLONE_NEWNET) == 0
        try:
            yield
        finally:
            setns(ours.fileno(), CLONE_NEWNET)


class Lab:
    def __init__(self, folder):
        self.clouds_yaml = (folder / "clouds.yaml").read_text()
        self.admin = self.sdk("lab-admin")

    def sdk(self, cloud, **auth):
        """The SDK's own client, to see and change things behind Stackyard's back."""
        import openstack

        entry = yaml.safe_load(self.clouds_yaml)["clouds"][cloud]
        return openstack.connect(
            load_yaml_config=False, load_envvars=False, auth=entry["auth"] | auth
        )

    def project(self, role="member", network="private"):
        """A new project with a user of its own, and a network that is joined to the outside."""
        return Project(self, role, network)


class Project:
    def __init__(self, lab, role, network):
        keystone, self.name = lab.admin.identity, f"test-{uuid.uuid4().hex[:8]}"
        self.id = keystone.create_project(name=self.name, domain_id="default").id
        password = uuid.uuid4().hex
        user = keystone.create_user(name=self.name, password=password, domain_id="default")
        keystone.assign_project_role_to_user(self.id, user, keystone.find_role(role))
        self.sdk = lab.sdk(
            "lab-member", username=self.name, project_name=self.name, password=password
        )
        self.settings = {
            "clouds_yaml": lab.clouds_yaml.replace(": demo", f": {self.name}"),
            "cloud": "lab-member",
            "password": password,
            "allow_host": True,
        }
        if network:
            self.add_network(network)

    def add_network(self, name, cidr="192.168.200.0/24"):
        neutron = self.sdk.network
        network = neutron.create_network(name=name)
        subnet = neutron.create_subnet(name=name, network_id=network.id, ip_version=4, cidr=cidr)
        way_out = {"network_id": neutron.find_network("public", is_router_external=True).id}
        router = neutron.create_router(name=name, external_gateway_info=way_out)
        neutron.add_interface_to_router(router, subnet=subnet.id)
        return network

    def holdings(self):
        """Everything that the project has, but for the group that Neutron makes by itself."""
        neutron, nova = self.sdk.network, self.sdk.compute
        listings = (neutron.networks, neutron.subnets, neutron.ports, neutron.routers, neutron.ips)
        rows = [row for listing in listings for row in listing(project_id=self.id)]
        rows += [g for g in neutron.security_groups(project_id=self.id) if g.name != "default"]
        rows += [*nova.servers(), *nova.keypairs(), *nova.server_groups()]
        rows += self.sdk.block_storage.volumes()
        return {(type(row).__name__, row.name, row.id) for row in rows}
