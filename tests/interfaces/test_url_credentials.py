import pytest

from project.credentials import credentials_in, without_credentials


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("postgres://u:$ecret1@h/db", ["u:$ecret1"]),
        (b"postgres://u:${Password}@h/db", []),
        (b"postgres://u:planted@h/db", ["u:planted"]),
        (b"s3://AKIA1:wJal/K7MD+x/bPx@bucket/key", ["AKIA1:wJal/K7MD+x/bPx"]),
        ("redis://:7a/b=@h:6379/0", [":7a/b="]),
        (b"postgres://u:planted@h/db/a@b", ["u:planted"]),
        (b"http://h:8080/@scope/name http://[::1]:80/a@b https://h/a:b/c@d", []),
        (b"http://h:${Port}/users/a@b docker://h:port/nginx@sha256:0a1b", []),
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


@pytest.mark.parametrize(
    ("name", "shown", "found"),
    [
        ("https://u:pl/anted@h/a.yaml", "https://h/a.yaml", ["u:pl/anted"]),
        ("https://h:8443/repo@v1/a.yaml", "https://h:8443/repo@v1/a.yaml", []),
    ],
)
def test_a_slash_in_a_password_is_told_from_one_after_a_port(name, shown, found):
    assert without_credentials(name) == shown
    assert list(credentials_in([name], [])) == found
