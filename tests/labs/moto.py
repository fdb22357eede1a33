"""moto's server on loopback, which stands in for AWS. Run as a module, it serves on a port."""

import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.labs.processes import Process, free_port

ROOT = Path(__file__).parents[2]
KEYS = {"access_key_id": "testing", "secret_access_key": "testing"}


class Moto:
    def __init__(self, port):
        self.endpoint = f"http://127.0.0.1:{port}"

    def settings(self, **more):
        """A provider's, for an account of its own: moto gives one to each role's account id."""
        role = f"arn:aws:iam::{uuid.uuid4().int % 10**12:012}:role/stackyard"
        return KEYS | {"endpoint": self.endpoint, "allow_host": True, "role_arn": role} | more


@contextmanager
def running(folder):
    port = free_port()
    environment = {"AWS_EC2_METADATA_DISABLED": "true", "MOTO_IAM_LOAD_MANAGED_POLICIES": "true"}
    command = [sys.executable, "-m", __name__, port]
    server = Process(command, folder / "moto.log", ["Running on"], env=environment, cwd=ROOT)
    server.start()
    try:
        yield Moto(port)
    finally:
        server.stop()


def add_placement_groups():
    """moto has none."""
    from moto.core.responses import ActionResult, EmptyResult
    from moto.ec2.responses import EC2Response

    groups = {}

    def create(self):
        asked = self._get_params()
        tags = asked["TagSpecifications"][0]["Tags"]
        groups[asked["GroupName"]] = asked | {"Tags": tags, "State": "available"}
        return EmptyResult()

    def describe(self):
        def fits(group):
            has = {f"tag:{tag['Key']}": tag["Value"] for tag in group["Tags"]}
            has["group-name"] = group["GroupName"]
            return all(has.get(k) in v for k, v in self._filters_from_querystring().items())

        return ActionResult({"PlacementGroups": list(filter(fits, list(groups.values())))})

    def delete(self):
        groups.pop(self._get_param("GroupName"), None)
        return EmptyResult()

    EC2Response.create_placement_group = create
    EC2Response.describe_placement_groups = describe
    EC2Response.delete_placement_group = delete


if __name__ == "__main__":
    from moto.server import main

    add_placement_groups()
    main(["-H", "127.0.0.1", "-p", sys.argv[1]])
