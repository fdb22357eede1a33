import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from nodes.groups import actions, attachments, layers, marks, texts
from project.documents.diagnostics import Refusal
from project.errors import Refused


def merged(node):
    return layers.settings_of([node])[node.id]


def test_layers_merge_deeply_in_order(yard, add, put):
    node = add("web1", "b", "a")
    put(yard.network, "app: {one: n, two: n, three: n, four: n, list: [1, 2]}\nflat: {x: 1}")
    put(yard.provider, "app: {two: p, three: p, four: p}")
    put("b", "app: {three: b, list: [3]}")
    put("a", "app: {three: a, four: a}\nflat: null")
    put(node, "app: {four: own}")
    assert [(each.name, each.value, each.layer) for each in merged(node).settings] == [
        ("app.four", "own", "node web1"),
        ("app.list", [3], "group b"),
        ("app.one", "n", "network test"),
        ("app.three", "a", "group a"),
        ("app.two", "p", "provider simulator"),
        ("flat", None, "group a"),
    ]


def test_what_is_secret(yard, put):
    put(
        yard.network,
        "db: {adminPassword: 0123, url: 'pg://u:pw@db/x', bypass: open, use_password: true}\n"
        "pin: !secret {a: [one]}\npasswords: {ann: 1.10}\napi_key: !plain shown\nmax_tokens: 5",
    )
    found = layers.of_network(yard.network)
    assert found.secrets == ["0123", "1.10", "one", "pg://u:pw@db/x"]
    assert found.values["db"]["adminPassword"] == "0123"
    assert found.open_values["db"] == {"bypass": "open", "use_password": True}
    assert (found.open_values["api_key"], found.open_values["max_tokens"]) == ("shown", 5)


def test_a_secret_is_kept_on_edit_and_shown_nowhere(yard, add, operator, viewer):
    node = add("web1")
    operator.post("settings/", {"text": "password: hunter2!\r\nport: 80", "version": 0})
    shown = operator.response.context["form"]["text"].value()
    assert shown == "password: !secret '******'\nport: 80\n"
    operator.post("settings/", {"text": shown.replace("80", "81"), "version": 1})
    assert merged(node).values == {"password": "hunter2!", "port": 81}
    assert "password ****** network test" in viewer.get(f"nodes/{node.id}/settings/")
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM groups_layer")
        stored = cursor.fetchall(), list(yard.network.audit_records.values())
    assert "hunter2" not in f"{stored}{operator.html}{viewer.html}{viewer.get('nodes/inventory/')}"


def test_a_stale_edit_is_refused_and_its_text_kept(yard, put, operator):
    put(yard.network, "a: 1")
    text = operator.post("settings/", {"text": "mine: 2", "version": 0})
    assert "Somebody has changed" in text
    assert "mine: 2" in text
    assert layers.of_network(yard.network).values == {"a": 1}


def test_secrets_follow_their_items_through_a_list(yard, put):
    put(yard.network, "users: [{name: a, password: pa}, {name: b, password: pb}]\ntokens: [x, y]")
    users = "users: [{name: b, uid: 7, password: '******'}, {name: a, password: '******'}]\n"
    put(yard.network, users + "tokens: ['******', z, '******']")
    values = layers.of_network(yard.network).values
    assert [each["password"] for each in values["users"]] == ["pb", "pa"]
    assert values["tokens"] == ["x", "z", "y"]
    with pytest.raises(Refused, match=r"tokens\.0: .* Type its value"):
        put(yard.network, users + "tokens: ['******']")


def test_bad_settings_change_nothing(yard, put):
    put(yard.network, "password: kept")
    for text, words in {
        "renamed: !secret '******'": "renamed: .* Type its value",
        "a: 1\na: 2": "s.yaml:2:1: .* also on line 1",
        "a: !secert x": "s.yaml:1:4: .* only tags",
        "- a": "must be a map",
        "a: [": "not valid YAML",
        "a: " + "x" * 2**20: "limit of 1 MB",
    }.items():
        with pytest.raises((Refused, Refusal), match=words):
            put(yard.network, text)
    assert layers.of_network(yard.network).values == {"password": "kept"}


WORDS = (
    st.sampled_from(["password", "<<", "no", "1", "010", "a\nb", " a\n\n", "{{ x }}"]) | st.text()
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(WORDS, VALUES, max_size=3))
def test_saving_what_was_shown_changes_nothing(values):
    stored = marks.marked(values)
    shown = texts.read_layer("s", texts.write(marks.hidden(stored)).encode())
    assert marks.restored(marks.marked(shown), stored) == stored


def test_queries_do_not_grow_with_nodes(add, put, django_assert_num_queries):
    nodes = [add(f"n{number}", f"g{number}") for number in range(5)]
    for node in nodes:
        put(node, f"me: {node}")
    with django_assert_num_queries(5):
        found = layers.settings_of(nodes)
    assert [found[node.id].values for node in nodes] == [{"me": node.name} for node in nodes]


def test_a_node_has_its_own_attachments_and_the_networks(yard, add):
    one, two = add("one"), add("two")
    attachments.attach_file(yard.access, one, "motd", b"mine")
    attachments.attach_file(yard.access, None, "motd", b"\0ours")
    attachments.attach_key(yard.access, None, "default")
    assert attachments.of(one).files == {"motd": b"mine"}
    assert attachments.of(two).files == {"motd": b"\0ours"}
    assert [key.is_management for key in attachments.of(two).key_pairs] == [False]
    for name in ("../x", "..", "a\nb", "default"):
        with pytest.raises(Refused):
            attachments.attach_file(yard.access, None, name, b"")


def test_a_nodes_groups_are_put_in_order(yard, add, put):
    node = add("one", "a", "b")
    put("a", "x: a"), put("b", "x: b")
    actions.set_groups(yard.access, node, ["b", "a"])
    assert merged(node).values == {"x": "a"}


def test_a_refused_form_returns_only_what_was_typed_and_is_not_stored(yard, put, operator):
    put(yard.network, "password: stored-secret")
    page = operator.post("settings/", {"text": "token: typed-secret\n[", "version": 1})
    assert ("typed-secret" in page, "stored-secret" in page) == (True, False)
    assert "no-store" in operator.response["Cache-Control"]
    assert "typed-secret" not in operator.get("settings/")


@pytest.mark.parametrize(("value", "text"), [("1234", "1234"), ("1.5", "1.5"), ("true", "true")])
def test_a_plain_value_that_is_made_secret_becomes_text(yard, put, value, text):
    put(yard.network, f"pin: {value}")
    put(yard.network, "pin: !secret '******'\npassword: word")
    assert layers.of_network(yard.network).secrets == [text, "word"]


def test_a_secret_number_is_as_typed_at_its_anchor():
    read = marks.revealed(marks.marked(texts.read_layer("s", b"mode: &m 0123\npassword: *m")))
    assert read == {"mode": 83, "password": "0123"}


def test_a_secret_number_survives_anchors_and_merges():
    text = b"a: &a {password: &pin 0123}\nb: &b {token: 45}\nc: {<<: [*b]}"
    read = marks.revealed(marks.marked(texts.read_layer("s", text)))
    assert (read["a"], read["c"]) == ({"password": "0123"}, {"token": "45"})


@pytest.mark.parametrize(
    ("url", "is_secret"),
    [
        ("pg://u:pw@db/x", True),
        ("pg://u:it's@db/x", True),
        ('pg://"$DB_USER":pw@db/x', True),
        ("smtp://me@x.example:pw@mail", True),
        ("s3://AKIA1:wJal/K7MD+x@bucket", True),
        ("http://h:8080/@scope/name", False),
        ("docker://h:port/nginx@sha256:0a1b", False),
        ("ssh://git@h/repo", False),
    ],
)
def test_a_url_is_secret_if_it_has_a_password(url, is_secret):
    assert marks.masked(marks.marked({"url": url})) == {"url": "******" if is_secret else url}
