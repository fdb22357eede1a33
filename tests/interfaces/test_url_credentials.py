import pytest
from hypothesis import given
from hypothesis import strategies as st

from project.credentials import credentials_in, has_url_with_password, without_credentials

HARMLESS = [
    *("http://h", "http://h:9200", "http://api:${Port}/v1", "http://api:$PORT", "ssh://git@h/r"),
    *("http://h:%port%/u/a@b", "http://h:{{port}}/@s/n", "http://h:${Port}/u/a@b"),
    *("https://s3.${AWS::Region}.amazonaws.com/b/a@2x.png", "http://[::1]:80/a@b"),
    *("postgres://h:5432/db?user=me@srv", "mongodb://a:27017,b:27017/db?appName=a@b"),
    *("ssh://git@h:2222/repo@v1", "ftp://anonymous:@h", "git+ssh://git@h:org/repo.git@v1"),
    *("http://host:port/users/a@b", "http://$host:$port/users?email=a@b", "http://h:<PORT>/@s"),
    *("http://h:8080?next=/a&email=a@b", '{"es":"http://es:9200","in":"/var","to":"a@b"}'),
]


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
        (b"pg://u:ab/c@d@h/db", ["u:ab/c@d"]),
        (b"pg://u:planted@h,ops@x.example", ["u:planted@h,ops", "u:planted"]),
        (b"pg://${USER:-app}:${PASSWORD:-planted}@h", ["${USER:-app}:${PASSWORD:-planted}"]),
        (b"https://0123456789abcdef@h:$port/repo.git@v1", ["0123456789abcdef@"]),
        (b"url='http://h:9200';mail='ops@x.example'", []),
        (b"pg://${AWS::StackName}:${Password}@h", []),
        (b"['pg://u:',pw,'@h'] ['http://h:80','ops@x.example'] 'pg://u:'+pw+'@h'", []),
        (b"https://0123456789abcdef@h:8443/repo", ["0123456789abcdef@"]),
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


@pytest.mark.parametrize("start", ["12,a", "12;a", "12#a", "12?a", "$ecret", "support"])
def test_a_password_may_start_somewhat_like_a_port(start):
    url = f"pg://u:{start}/b@h"
    assert list(credentials_in([], [url])) == [f"u:{start}/b"]
    assert has_url_with_password(url)


def test_a_closing_quote_ends_a_login_whose_password_holds_an_at():
    assert "u:P@ss" in credentials_in([], [b"DB='pg://u:P@ss@h';MAIL='ops@x.example'"])


@pytest.mark.parametrize("url", HARMLESS)
def test_an_ordinary_url_has_no_credentials(url):
    assert list(credentials_in([], [url, url.encode()])) == []
    assert not has_url_with_password(url)


@given(
    before=st.sampled_from(["", *HARMLESS]),
    after=st.sampled_from(["", *HARMLESS, "ops@x.example"]),
    between=st.sampled_from([" ", ",", ";B=", "\\nDB=", '","', "','", "'&&B='"]),
    user=st.sampled_from(["", "app", "me@x.example", "${User}"]),
    password=st.from_regex(r"(/|7/)?[a-z]([a-z0-9/+=?,;!%]|'s){0,300}", fullmatch=True),
    rest=st.sampled_from(["h", "h:5432", "h/db"]),
)
def test_a_login_is_found_whatever_stands_around_it(before, after, between, user, password, rest):
    url = f"pg://{user}:{password}@{rest}"
    text = between.join([before, url, after])
    for form in (text, text.encode()):
        assert f"{user}:{password}" in credentials_in([], [form])
    assert has_url_with_password(text)
    assert without_credentials(url) == f"pg://{rest}"
