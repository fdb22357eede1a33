from nodes.drivers.aws.images import WELL_KNOWN
from tests.drivers.samples import Samples

MACHINE = {"image": WELL_KNOWN[0].id, "flavor": "t3.micro", "size": None}


def samples_for(yard):
    return Samples(yard, machine=MACHINE, larger={"flavor": "t3.large"}, external="amazon")
