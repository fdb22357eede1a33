"""What pip installs from a wheel and from a git URL, run with no checkout in reach."""

import re
from contextlib import chdir

import pytest
import requests

from tests.labs import installs
from tests.labs.site import Site

pytestmark = pytest.mark.longest

LOAD_EVERYTHING = """
import importlib, pkgutil
from django.conf import settings
from django.template.loader import get_template

for package in map(importlib.import_module, ("project", "nodes", "stacks")):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
folder = settings.PAGES / "templates"
for path in folder.rglob("*.html"):
    get_template(str(path.relative_to(folder)))
print(folder)
"""


class Installed(Site):
    def __init__(self, folder, environment):
        self.program = [environment / "bin/stackyard"]
        (self.package,) = environment.glob("lib/*/site-packages/project")
        super().__init__(folder, environment={"PYTHONPATH": "", "PYTHONUNBUFFERED": "1"})


@pytest.fixture(scope="module", params=["wheel", "git"])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with chdir(folder), Installed(folder, installs.environment(request.param)) as site:
        yield site


def test_every_module_and_template_loads_with_the_requirements_alone(site):
    assert site.python(LOAD_EVERYTHING) == str(site.package / "templates")


def test_every_static_file_is_served(site):
    files = [path for path in (site.package / "static").rglob("*") if path.is_file()]
    assert files
    for path in files:
        answer = requests.get(f"{site.url}/{path.relative_to(site.package)}")
        assert answer.content == path.read_bytes(), path


def test_each_stack_of_the_catalog_deploys(site):
    shipped = site.api("GET", "networks/default/templates/shipped").json()["items"]
    assert shipped
    for entry in shipped:
        path = f"networks/default/stacks/{entry['name']}"
        bundle = site.api("GET", f"networks/default/templates/shipped/{entry['name']}").json()
        answer = site.api("PUT", path, {"provider": "simulator", "archive": bundle["archive"]})
        assert answer.ok, answer.text
        job = site.api("GET", f"jobs/{answer.json()['job']['id']}?wait=80").json()
        assert job["status"] == "succeeded", job


def test_the_printed_link_leads_to_pages_whose_links_and_files_are_all_there(site):
    browser = requests.Session()
    home = browser.get(site.printed_link, headers={"Upgrade-Insecure-Requests": "1"})
    assert home.url.startswith(f"{site.url}/n/default/")
    seen, pages = set(), [home]
    for _ in range(2):
        links = {
            link for page in pages for link in re.findall(r'(?:href|src)="(/[^"?#]*)', page.text)
        }
        pages = [browser.get(site.url + link) for link in sorted(links - seen)]
        seen |= links
        assert [page.url for page in pages if not page.ok] == []
    assert {"/n/default/stacks/", "/static/js/pages.js"} <= seen
