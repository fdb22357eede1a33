import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from project.documents.diagnostics import LimitReached, Refusal, did_you_mean
from project.documents.document import Document, Place

TEXT = "a:\n  b: [1, café]\n  day: 2020-01-31\n"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


def read(text):
    return Document("f", text.encode())


def refusal(data, kind=Refusal):
    with pytest.raises(kind) as caught:
        Document("f", data if isinstance(data, bytes) else data.encode())
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends_change_neither_values_nor_places(encoding, newline):
    document = Document("f", TEXT.replace("\n", newline).encode(encoding))
    assert document.data == {"a": {"b": [1, "café"], "day": "2020-01-31"}}
    assert (document.root / "a" / "b" / 1).position == ("f", 2, 10)


def test_json_may_hold_tabs_and_knows_its_places():
    document = read('{\n\t"a\\"": {"b":\t[1, "x\ty"]},\n\t"c": 1e3\n}')
    assert document.data == {'a"': {"b": [1, "x\ty"]}, "c": 1000.0}
    assert (document.root / 'a"' / "b" / 1).position == ("f", 2, 19)
    assert document.root.key("c").position == ("f", 3, 2)


def test_written_keys_win_over_merged_ones_and_earlier_merges_over_later():
    document = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}")
    assert document.data["c"] == {"x": 3, "y": 1, "z": 2}
    assert document.warnings == []


@pytest.mark.parametrize("merged", ["[*a, *b]", "*both"])
def test_a_key_from_a_list_of_merges_is_placed_where_it_is_written(merged):
    text = f"a: &a {{x: 1}}\nb: &b {{x: 2, y: 2}}\nboth: &both [*a, *b]\nc:\n  <<: {merged}"
    place = read(text).root / "c"
    assert [(place / key).position for key in "xy"] == [("f", 1, 11), ("f", 2, 17)]


def test_short_forms_become_maps_and_keep_their_places():
    document = read("a: !Join [',', [!Ref 12, !GetAtt b.c]]")
    assert document.data == {"a": {"Fn::Join": [",", [{"Ref": "12"}, {"Fn::GetAtt": "b.c"}]]}}
    assert Place(document, ("a", "Fn::Join", 1, 0, "Ref")).position == ("f", 1, 17)


def test_a_key_that_yaml_converts_has_its_position_and_can_be_repeated():
    document = read("0x10: a\n'no': b\nno: c\nfalse: d\n")
    assert document.root.key("16").position == ("f", 1, 1)
    assert document.root.key("no").position == ("f", 2, 1)
    assert [each.message for each in document.warnings] == [
        'The key "false" is also on line 3. This later value wins.'
    ]


@pytest.mark.parametrize("text", ["a: 1\na: 2", '{"a": 1,\n"a": 2}'])
def test_a_repeated_key_keeps_its_last_value_and_warns(text):
    document = read(text)
    assert document.data == {"a": 2}
    assert [str(each) for each in document.warnings] == [
        'f:2:1: warning: The key "a" is also on line 1. This later value wins.'
    ]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"```yaml\na: 1\n```", "Line 1 has a Markdown fence"),
        ("a: 1\nb:\xa0x\nc: 2".encode(), "Line 2 has a no-break space"),
        (b'// Web\n{\n"a": 1,\n"b": 2}', "Line 1 has a comment, which JSON cannot have"),
        ("a:\n\tb: 1", "f:2:1: .*spaces, not tabs"),
        ('{"a": 1\n "b": 2}', "f:2:2: .*not valid JSON"),
        ("a: 1\n---\nb: 2", "f:2:1: .*second YAML document"),
        ("a: &a [*a]", 'f:1:8: .*anchor "&a"'),
        ("a: {{ name }}", "f:1:5: .*Are quotes missing"),
        ("a: !!python/object:os.system x", "f:1:4: .*cannot be read as"),
        ('{"a": "\\ud800"}', "half of a character"),
        (b"a: 1\nb: caf\xe9", "f:2:1: .*Save the file as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained_at_its_line(data, expected):
    with pytest.raises(Refusal, match=expected):
        Document("f", data if isinstance(data, bytes) else data.encode())


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("#" * (10 * 1024 * 1024 + 1), "10 MB", id="size"),
        pytest.param("[" * 100_000, "100 levels", id="deep JSON"),
        pytest.param("a: " + "[" * 100_000, "100 levels", id="deep YAML"),
        pytest.param(LAUGHS, "500,000 values", id="aliases"),
        pytest.param(TOWER, "100 levels", id="deep aliases"),
        pytest.param(f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 100}]", "10 MB", id="long aliases"),
        pytest.param("[" + "1," * 600_000 + "1]", "500,000 values", id="values"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_the_limit(text, words):
    assert words in refusal(text, LimitReached)


@given(st.dictionaries(st.text(), VALUES))
def test_json_and_yaml_spellings_give_the_same_values(value):
    assert read(json.dumps(value)).data == value
    assert read(yaml.safe_dump(value)).data == value


@given(st.binary() | st.text("[]{}:,-&*!|>'\"%#?<= \n\t\\a1._x").map(str.encode))
def test_any_bytes_give_values_with_places_or_a_refusal(data):
    try:
        place = (Document("f", data).root / "a" / 0).position
    except Refusal as refused:
        place = refused.diagnostics[0].position
    assert place.line >= 1


def test_a_suggestion_is_found_among_thousands_of_names():
    names = [f"Server{n}" for n in range(5000)] + ["Database"]
    assert did_you_mean("Databse", names) == ' Did you mean "Database"?'
    assert did_you_mean("Queue", names) == ""
