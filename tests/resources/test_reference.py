import shutil
from pathlib import Path

import pytest
from django.core.management import call_command

from nodes.drivers.kinds import Role
from nodes.drivers.notional import grants_nothing
from stacks.resources.provider_reference import handlers_by_driver, standing

DOCS = Path(__file__).parents[2] / "docs" / "reference"


@pytest.mark.parametrize("page", ["types.md", "functions.md", "providers.md"])
def test_the_reference_is_what_the_code_gives_today(tmp_path, page):
    shutil.copy(DOCS / page, tmp_path)
    call_command("reference", tmp_path)
    is_current = (DOCS / page).read_bytes() == (tmp_path / page).read_bytes()
    assert is_current, "Run `./run reference docs/reference`."


def test_a_type_is_real_notional_or_absent_as_its_handler_is():
    drivers = handlers_by_driver()["Simulator"], grants_nothing(), {}
    found = [standing(Role, handlers) for handlers in drivers]
    assert found == ["real", "notional", "absent"]
