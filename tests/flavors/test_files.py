from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.flavors import sheets, writing
from nodes.flavors.reading import read
from nodes.models import Flavor
from project.documents.diagnostics import Refusal
from project.spreadsheets import written
from tests.flavors.applying import apply

LISTINGS = sorted(Path(__file__).with_name("listings").iterdir())
TINY = {"id": "1", "ram": 512, "vcpus": 1, "disk": 1, "ephemeral": 0, "swap": 0}
LARGE = {"id": "042", "ram": 16384, "vcpus": 8, "disk": 40, "ephemeral": 10, "swap": 1024}
PROPERTIES = {"hw:cpu_policy": "dedicated", "pci_passthrough:alias": "a1:2, a2:1", "note": "it's"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("file", LISTINGS, ids=lambda file: file.name)
def test_every_listing_reads_the_same(file, encoding):
    entries = read("f", file.read_text().replace("\n", "\r\n").encode(encoding))
    assert {each.name: each.fields for each in entries} == {
        "m1.tiny": TINY | {"is_public": True, "rxtx_factor": 1, "properties": {}},
        "g1.größe": LARGE | {"is_public": False, "rxtx_factor": 1.5, "properties": PROPERTIES},
    }


def test_a_table_may_be_in_a_markdown_fence():
    assert read("f", b"```csv\r\nName,RAM\r\na,1\r\n```\r\n") == read("f", b"Name,RAM\na,1")


def test_yaml_keeps_text_as_it_was_written():
    text = b"1.10: &a {id: 042, properties: {a: 1.10, b: no, c: 1:30}}\nb: {<<: *a, id: x}"
    first, second = read("f", text)
    assert (first.name, first.fields["id"]) == ("1.10", "042")
    assert second.fields["properties"] == {"a": "1.10", "b": "no", "c": "1:30"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a:\n  ram: 0", "f:2:3: error: ram: Ensure this value is greater than or equal to 1"),
        ("a: {vcpu: 1}", 'Did you mean "vcpus"?'),
        ("a: {ram: 2GB}", "not a plain whole number"),
        ("a: {ram: 99999999999}", "less than or equal"),
        ("a: {rxtx_factor: nan}", "above 0"),
        ("a: {id: a/b}", "An id has"),
        ("a: {properties: {a/b: c}}", 'The key "a/b"'),
        ("a: {properties: {a: [b]}}", "must be text"),
        ("a: {ensure: gone}", '"present" or "absent"'),
        ("a: {name: b}", "name is given twice"),
        ("a: {}\na: {}", "also on line 1"),
        ("a: {id: x}\nb: {id: x}", 'The id "x" is there twice'),
        ("a: !Ref b", "not plain YAML"),
        ("a: 1", "maps names to fields"),
        ("", "no flavors"),
        ("Name,RAM\na,1\n,2", "f:3:1: error: This flavor has no name"),
        ("Name;RAM\na;2.000", "not a plain whole number"),
        ("Name,RAM\na,1,5", "under no heading"),
        ('Name,RAM\n"a,1', "not valid CSV"),
    ],
)
def test_a_bad_file_is_told_where_and_why(text, words):
    with pytest.raises(Refusal) as refusal:
        read("f", text.encode())
    assert words in str(refusal.value)


@pytest.mark.parametrize("form", writing.MEDIA_TYPES)
def test_an_export_reads_back_the_same(yard, form):
    odd = {"description": '@a, "b"\n;c', "properties": {"k": "=1'\\"}, "is_public": False}
    made = Flavor.objects.create(name="=1+1", flavor_id="007", ram=1, vcpus=1, **odd)
    made.networks.add(yard.network)
    text = writing.write(Flavor.objects.all(), form)
    assert form != "csv" or '"\'007","\'=1+1"' in text
    Flavor.objects.all().delete()
    apply(yard, text)
    assert writing.write(Flavor.objects.all(), form) == text


@given(st.text("'=+-@ \t\n\",;1.ea"))
def test_any_cell_comes_back_and_none_is_a_formula(cell):
    text = written([["Name", "Description"], ["a", cell]])[1:]
    assert [row["Description"] for _, row in sheets.rows("f", text, 0, ",")] == [cell]
    assert not text.partition('"a","')[2].startswith(tuple("=+-@\t"))


@pytest.mark.parametrize(
    "text",
    [
        "{g1: {id: 042, properties: {a: 1.10}}}",
        '{"g1": {"id": "042", "properties": {"a": 1.10}}}',
        "# Each has an id, name, ram, disk\ng1: {id: 042, properties: {a: 1.10}}",
    ],
)
def test_values_stay_as_written_in_any_style(text):
    (entry,) = read("f", text.encode())
    assert entry.fields == {"id": "042", "properties": {"a": "1.10"}}


def test_auto_is_no_id():
    entries = read("f", b"a: {id: auto}\nb: {id: auto}")
    assert [each.fields for each in entries] == [{}, {}]
