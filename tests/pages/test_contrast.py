import re

import pytest

from stacks.templatetags.contrast import against

SCRIPT = "echo <hello>\n" * 1000


@pytest.mark.parametrize(
    ("value", "other", "marked"),
    [
        ("m1.small", "m1.tiny", ["small"]),
        ([{"from": 443, "to": 443}], [{"from": 22, "to": 22}], ["443", "443"]),
        ("a b", "a b b", []),
        ("a b b", "a b", [" b"]),
        ("new", None, []),
        (f"{SCRIPT}exit 1\n{SCRIPT}", f"{SCRIPT}exit 0\n{SCRIPT}", ["1"]),
        (f"a\n{SCRIPT[:1300]}b", f"c\n{SCRIPT[:1300]}d", ["a\n", "b"]),
        ("<i>", "", ["&lt;i&gt;"]),
    ],
    ids=range(8),
)
def test_only_what_differs_is_marked_however_deep_it_lies(value, other, marked):
    html = against(value, other)
    assert re.findall("<mark>(.*?)</mark>", html, re.DOTALL) == marked
    assert "<hello>" not in html
    assert len(html) < 1500
