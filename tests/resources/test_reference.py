from pathlib import Path

import pytest
from django.core.management import call_command

DOCS = Path(__file__).parents[2] / "docs" / "reference"


@pytest.mark.parametrize("page", ["types.md", "functions.md"])
def test_the_reference_is_what_the_code_gives_today(tmp_path, page):
    call_command("reference", tmp_path)
    is_current = (DOCS / page).read_bytes() == (tmp_path / page).read_bytes()
    assert is_current, "Run `./run reference docs/reference`."
