import pytest

from stacks.credentials import credentials_in


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("postgres://u:$ecret1@h/db", ["u:$ecret1"]),
        (b"postgres://u:${Password}@h/db", []),
        (b"postgres://u:planted@h/db", ["u:planted"]),
        (b"ssh://git@h/repo", []),
        (b"docker://nginx:1.25@sha256:0a1b", []),
        (b"http://h/openapi.json?pretty http://h/dash.json?orgId=1 http://h/a.yaml?ref=main", []),
        (b"https://h/a.yaml?token=abc", ["token=abc"]),
        (b"https://h/a.yaml?t=0123456789abcdef", ["t=0123456789abcdef"]),
    ],
)
def test_what_counts_as_a_credential_in_running_text(text, found):
    assert list(credentials_in([], [text])) == found


def test_any_query_in_a_files_name_counts():
    assert list(credentials_in(["https://h/a.yaml?t=1"], [])) == ["t=1"]
