import ast
import re
import subprocess
import sys
from email import message_from_bytes
from importlib.metadata import packages_distributions
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from project.version import VERSION
from tests.labs import installs, needs
from tests.labs.site import Installation

PACKAGES, PAGES = ("project", "nodes", "stacks"), ("static", "templates")
ABOUT = f"stackyard-{VERSION}.dist-info/"
LOADED_BY_NAME = {"django-template-partials", "psycopg", "tzdata"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    with ZipFile(installs.build_wheel(tmp_path_factory.mktemp("wheel"))) as wheel:
        yield wheel


def files_in(*folders):
    """Those that git has, or will have once the changes are committed."""
    if not (installs.CHECKOUT / ".git").exists():
        needs.unavailable("This is not a git checkout.")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.check_output(command, cwd=installs.CHECKOUT, text=True).split("\0")
    return {name for name in names if (installs.CHECKOUT / name).is_file()}


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_it_holds_every_file_of_the_product_and_nothing_else(wheel):
    held = {name for name in wheel.namelist() if not name.startswith(ABOUT)}
    assert held == files_in(*PACKAGES) | {f"project/{name}" for name in files_in(*PAGES)}


def test_it_holds_its_licence_and_that_of_each_browser_library(wheel):
    assert b"Apache License" in wheel.read(f"{ABOUT}licenses/LICENSE")
    assert b"License-Expression: Apache-2.0" in wheel.read(f"{ABOUT}METADATA")
    libraries = set(re.findall(r"project/(static/vendor/[^/\s]+)", " ".join(wheel.namelist())))
    assert libraries
    assert {f"{ABOUT}licenses/{each}/LICENSE" for each in libraries} <= set(wheel.namelist())


def test_it_requires_what_it_imports_and_nothing_else(wheel):
    sources = [wheel.read(name) for name in wheel.namelist() if name.endswith(".py")]
    modules = {module for source in sources for module in imported_by(source)}
    modules -= {*sys.stdlib_module_names, *PACKAGES}
    providers = packages_distributions()
    imported = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    required = message_from_bytes(wheel.read(f"{ABOUT}METADATA")).get_all("Requires-Dist")
    assert {Requirement(line).name for line in required} == imported | LOADED_BY_NAME


def test_the_version_is_told_without_making_a_home(tmp_path):
    installation = Installation(tmp_path)
    assert installation.command("--version").stdout == f"stackyard {VERSION}\n"
    assert not installation.home.exists()
