"""What a test does when a server or browser that it needs is missing."""

import os
import shutil
from typing import NoReturn

import platformdirs
import pytest

CACHE = platformdirs.user_cache_path("stackyard-tests")
"""Where the labs keep what they install or build, for later runs."""


def unavailable(reason: str) -> NoReturn:
    """Skip the test with the reason. CI installs everything, so there it fails."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def program(name: str) -> str:
    """The path of a program that the test cannot do without."""
    return shutil.which(name) or unavailable(f"{name} is not installed")
