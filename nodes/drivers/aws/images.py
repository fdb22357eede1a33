"""Machine images, by id, by SSM parameter or by a well-known name."""

import re

from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.errors import unless_absent
from nodes.drivers.aws.tags import USER, tags_of
from nodes.drivers.contract import Offer

AMI = re.compile(r"ami-[0-9a-f]{8}([0-9a-f]{9})?")
PARAMETER = re.compile(r"(?:\{\{)?(?:resolve:ssm:|(?=/))([\w./:-]+)(?:\}\})?")
WELL_KNOWN = [
    Offer(
        "amazon-linux",
        "Amazon Linux 2023",
        "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
    ),
    Offer("debian", "Debian 12", "/aws/service/debian/release/12/latest/amd64"),
    Offer(
        "ubuntu",
        "Ubuntu 24.04",
        "/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id",
    ),
]
USERS = {"debian": "admin", "ubuntu": "ubuntu", "amzn": "ec2-user", "al20": "ec2-user"}


def find_image(account: Account, name: str) -> Item | None:
    with unless_absent("InvalidAMIID.Malformed", "InvalidAMIID.Unavailable"):
        if parameter := PARAMETER.fullmatch(name):
            name = account.ssm("get_parameter", Name=parameter[1])["Parameter"]["Value"]
        # Any other value of a parameter goes nowhere, so a template cannot read it this way.
        if AMI.fullmatch(name):
            return next(iter(account.ec2.every("describe_images", "Images", ImageIds=[name])), None)
    return None


def login_user(image: Item) -> str:
    """Nothing where the image's name does not tell."""
    return tags_of(image).get(USER) or next(
        (user for word, user in USERS.items() if image.get("Name", "").startswith(word)), ""
    )
