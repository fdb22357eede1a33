import io
import re
import zipfile

import pytest

from project.errors import Refused
from stacks import fetching
from stacks.language.bundle import Bundle
from stacks.models import StoredBundle
from tests.fixtures.templates import outputs, param, value
from tests.fixtures.yard import as_bytes, hot
from tests.pages.visitor import file

NEW = "stacks/~new/"
URL = "https://templates.example/motd"


def reading(*names):
    return hot(outputs=outputs(**{f"o{n}": {"get_file": name} for n, name in enumerate(names)}))


@pytest.mark.parametrize("slug", ["two-tier-cloudformation", "two-tier-heat"])
def test_a_catalog_template_leads_to_its_parameters(operator, slug):
    assert "The size of both nodes." in operator.post(NEW, {"catalog": slug})


def test_a_zip_is_opened_and_only_named_files_are_deployed(operator, yard):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("top/main.yaml", as_bytes(reading("bin/motd")))
        archive.writestr("top/bin/motd", "hello")
        archive.writestr("top/notes.txt", "private")
    operator.upload({"all.zip": buffer.getvalue()})
    operator.plan()
    assert "hello" in operator.deploy()
    assert sorted(yard.stack().revision.bundle.open().files) == ["bin/motd", "main.yaml"]


def test_missing_files_are_named_and_taken_one_by_one(operator, yard):
    assert "bin/a" in operator.upload({"main.yaml": reading("bin/a", "bin/b")})
    assert "bin/b" in operator.post(data={"missing-0": file("other-name", "first")})
    operator.post(data={"missing-0": file("b", "second")})
    operator.plan()
    operator.deploy()
    assert yard.outputs() == {"o0": "first", "o1": "second"}


def test_a_url_is_fetched_only_by_its_button(operator, yard, monkeypatch):
    fetched = []
    monkeypatch.setattr(fetching, "fetch", lambda url: fetched.append(url) or b"from afar")
    assert "Fetch it" in operator.upload({"main.yaml": reading(URL)})
    operator.post()
    assert fetched == []
    operator.post(data={"fetch": "0"})
    operator.post()
    operator.plan()
    operator.deploy()
    assert (fetched, yard.outputs()) == ([URL], {"o0": "from afar"})


def test_a_fetch_that_fails_keeps_the_files_sent_with_it(operator, monkeypatch):
    def refuse(url):
        raise Refused("The server is away.")

    monkeypatch.setattr(fetching, "fetch", refuse)
    operator.upload({"main.yaml": reading(URL, "b")})
    page = operator.post(data={"fetch": "0", "missing-1": file("b", "kept")})
    assert "The server is away." in page
    assert "2 files uploaded" in page


def test_the_user_chooses_the_entry_and_the_environments(operator):
    template = hot(parameters={"size": {"type": "string"}}, outputs=outputs(size=param("size")))
    environments = {f"{size}.yaml": {"parameters": {"size": size}} for size in ("big", "tiny")}
    assert "Main template" in operator.upload({"a.yaml": hot(), "b.yaml": template, **environments})
    operator.post(data={"entry": "b.yaml", "environments": ["tiny.yaml"]})
    assert 'value="tiny"' in operator.html


def test_the_draft_keeps_the_order_of_its_environments(operator, yard):
    files = {name: as_bytes({"parameter_defaults": {"size": name}}) for name in "abz"}
    bundle = Bundle("t", {"t": as_bytes(hot()), **files}, ("z", "a"))
    operator.get(f"stacks/~drafts/{StoredBundle.store(yard.network, bundle).id}/")
    assert re.findall(r'name="environments" value="(.)"', operator.html) == ["z", "a", "b"]


def test_a_fault_shows_its_line_and_pasted_text_stays_to_be_mended(operator):
    text = "Resources:\n  Web:\n    Type: AWS::EC2::Instance\n    DependsOn: Wbe # <b>\n"
    page = operator.post(NEW, {"text": text})
    assert "template:4:" in page
    assert page.count("DependsOn: Wbe # <b>") == 2
    assert "<b>" not in operator.html
    assert not StoredBundle.objects.exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "Choose a file"),
        ({"a.zip": b"PK\3\4 and no more"}, "damaged"),
        ({"a.png": b"\x89PNG\xff\x00"}, "not UTF-8"),
        ({"a.yaml": b""}, "empty"),
        ({"a.yaml": {"parameters": {}}}, "not a template"),
        ({"a.yaml": b"#" * (10 * 2**20 + 1)}, "limit of 10 MB"),
    ],
)
def test_what_is_no_template_is_explained(operator, files, message):
    assert message in operator.upload(files)


def test_a_stack_may_be_called_new(operator):
    operator.upload({"a.yaml": hot({"one": value(1)})})
    operator.plan(name="new")
    assert "CREATE_COMPLETE" in operator.deploy()
    assert operator.url == "/n/test/stacks/new/"
