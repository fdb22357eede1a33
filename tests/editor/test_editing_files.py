import pytest
from django.http import QueryDict

from stacks.editor.files import Edit
from stacks.language.bundle import Bundle
from stacks.models import StoredBundle
from tests.fixtures.yard import bundle_of

TEXT = """heat_template_version: 2021-04-16
parameters:
  word: {type: string, hidden: true, default: hunter2-old}
resources:
  greeting: {type: OS::Heat::Value, properties: {value: héllo}}
"""
CHILD = "heat_template_version: 2021-04-16\noutputs:\n  a: {value: {get_resource: nobody}}\n"


def edited(stored, typed):
    form = QueryDict(mutable=True)
    form["text-0"] = typed.replace("\n", "\r\n")
    return Edit(Bundle("a", {"a": stored}), form).bundle.files["a"]


def editor(yard, template=TEXT, **more):
    stored = StoredBundle.store(yard.network, bundle_of(template, **more))
    return f"stacks/~drafts/{stored.id}/edit/"


def saved(yard):
    return yard.network.bundles.latest("created_at").open()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_edited_file_keeps_its_encoding_and_line_ends(encoding, end):
    stored = f"é{end}b{end}".encode(encoding)
    assert edited(stored, "é\nc\n") == f"é{end}c{end}".encode(encoding)


@pytest.mark.parametrize("stored", [b"\na\r\nb\rc", b"\xff\xd8\xff", b"abcd\0\1"])
def test_mixed_line_ends_and_binary_files_keep_their_bytes(stored):
    assert edited(stored, "\na\nb\nc") == stored


def test_files_are_edited_added_and_removed_in_a_new_bundle(yard, operator):
    url = editor(yard, files={"old": "x", "logo": b"\x89PNG\xff"})
    operator.post(url, {"do": "add", "path": "env.yaml", "text-0": "half typed"})
    assert "half typed" in operator.text and 'name="text-3"' in operator.html
    form = {"added": "env.yaml", "text-3": "parameters: {word: b}", "removed": ["0", "1"]}
    operator.post(url, {"do": "save", "text-0": TEXT.replace("héllo", "bye"), **form})
    assert operator.url.endswith("/parameters/")
    assert saved(yard).environments == ("env.yaml",)
    assert saved(yard).files == {
        "template.yaml": TEXT.replace("héllo", "bye").encode(),
        "logo": b"\x89PNG\xff",
        "env.yaml": b"parameters: {word: b}",
    }
    assert "héllo" in operator.get(url)


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ({"do": "add", "path": "../x"}, "path in the bundle"),
        ({"do": "add", "path": "./template.yaml"}, "already"),
        ({"do": "save"}, "Nothing was saved"),
        ({"do": "anyway"}, "Nothing was saved"),
        ({"do": "catalog", "name": "site"}, "Nothing was saved"),
        ({"do": "catalog", "name": "9 lives"}, "starts with a letter"),
    ],
)
def test_a_refusal_loses_nothing_that_was_typed(yard, operator, form, words):
    assert words in operator.post(editor(yard), {"text-0": "mine: [</textarea>", **form})
    assert "mine: [&lt;/textarea&gt;" in operator.html
    assert yard.network.bundles.count() == 1


def test_a_finding_names_its_file_and_line(yard, operator):
    url = editor(yard, TEXT + "  child: {type: child.yaml}\n", files={"child.yaml": "x"})
    answer = operator.client.post(operator.home + url, {"do": "check", "text-1": CHILD}).json()
    assert [(each["number"], each["line"]) for each in answer["findings"]] == [(1, 3)]


def test_an_update_is_audited_as_a_reveal_and_its_diff_is_masked(yard, operator):
    yard.deploy(TEXT)
    url = f"stacks/~drafts/{yard.stack().revision.bundle_id}/edit/?stack=app"
    assert "hunter2-old" in operator.get(url)
    assert "template.reveal" in {each.action for each in yard.network.audit_records.all()}
    text = TEXT.replace("héllo", "bye").replace("-old", "-new")
    assert "+ greeting: {type: OS::Heat::Value, properties: {value: bye}}" in operator.post(
        url, {"do": "save", "text-0": text}
    )
    assert "hunter2" not in operator.html
