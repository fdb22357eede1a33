import socket
from importlib.resources import files

import pytest
import requests

from stacks import catalog
from tests.labs.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("catalog"), containers=True) as running:
        yield running


@pytest.mark.longest
@pytest.mark.parametrize("slug", ["two-tier-cloudformation", "two-tier-heat"])
def test_a_complete_catalog_stack_serves_its_page_and_hides_its_data_port(site, slug):
    file = files(catalog) / f"{slug}.yaml"
    stack = site.json("stack", "deploy", slug, file, "--provider", "local", "--yes")
    outputs = {name.lower().replace("_", ""): value for name, value in stack["outputs"].items()}
    assert "Hello from the data node" in requests.get(outputs["url"], timeout=10).text
    with pytest.raises(OSError):
        socket.create_connection((outputs["dataaddress"], 8000), timeout=1)
    assert site.json("stack", "delete", slug, "--yes")["status"] == "DELETE_COMPLETE"
