"""User data composed from configs, and generated texts."""

import email
import re

import pytest
import yaml

from stacks.language.values import is_secret, revealed
from stacks.resources.base import Invalid
from stacks.resources.configs import MOST_CHARACTERS
from tests.resources.cases import heat, instance, template

SCRIPT = "#!/bin/sh\necho grüß\n"


def text_of(resource):
    it = instance(resource)
    return it.type.answer(it)[1]["config"]


def mime(*parts):
    return heat("Heat::MultipartMime", parts=parts)


def members(archive):
    return [
        (part.get_content_subtype(), part.get_filename(), part.get_payload(decode=True).decode())
        for part in email.message_from_string(archive).get_payload()
    ]


def site(script=SCRIPT, **server):
    server |= {"image": "i", "flavor": "f", "user_data_format": "RAW"}
    return template(
        {
            "settings": heat("Heat::CloudConfig", cloud_config={"hostname": "web"}),
            "script": heat("Heat::SoftwareConfig", config=script),
            "both": mime(*({"config": {"get_resource": n}} for n in ("settings", "script"))),
            "server": heat("Nova::Server", user_data={"get_resource": "both"}, **server),
        }
    )


def user_data(yard):
    (server,) = yard.things("server").values()
    return [content for _, _, content in members(server["user_data"])]


def test_cloud_config_is_yaml_under_its_header():
    settings = {"write_files": [{"permissions": "0644", "content": SCRIPT}], "on": "yes"}
    text = text_of(heat("Heat::CloudConfig", cloud_config=settings))
    assert text.startswith("#cloud-config\n")
    assert yaml.safe_load(text) == settings


def test_an_archive_takes_in_the_parts_of_another():
    inner = text_of(mime({"config": SCRIPT, "filename": "a.sh", "subtype": "x-shellscript"}))
    outer = mime({"config": inner, "type": "multipart"}, {"config": "b", "filename": "jinja2.txt"})
    assert members(text_of(outer)) == [
        ("x-shellscript", "a.sh", SCRIPT),
        ("jinja2", "jinja2.txt", "b"),
    ]


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ({"config": SCRIPT, "type": "multipart"}, "must hold a MIME archive"),
        ({"config": "a", "filename": "a\nb: c"}, "one line"),
        ({"config": "a" * (MOST_CHARACTERS + 1)}, "at most"),
    ],
)
def test_a_part_that_would_be_lost_or_too_large_is_refused(part, words):
    with pytest.raises(Invalid, match=words):
        text_of(mime(part))


def test_a_server_gets_the_text_behind_references_and_is_replaced_only_when_it_changes(yard):
    yard.deploy(site())
    assert user_data(yard) == ["#cloud-config\nhostname: web\n", SCRIPT]
    assert yard.actions(site()) == {}
    first = yard.ids()["server"]
    yard.deploy(site("#!/bin/true"))
    assert yard.ids()["server"] != first
    assert user_data(yard)[1] == "#!/bin/true"


def test_a_server_told_to_ignore_new_user_data_stays(yard):
    yard.deploy(site())
    first = yard.ids()["server"]
    changed = site("#!/bin/true", user_data_update_policy="IGNORE")
    assert yard.actions(changed)["server"] == "update"
    yard.deploy(changed)
    assert (yard.ids()["server"], user_data(yard)[1]) == (first, SCRIPT)
    assert yard.actions(changed) == {}


def test_an_archive_that_holds_a_secret_is_secret(yard):
    resources = {
        "password": heat("Heat::RandomString"),
        "settings": heat("Heat::CloudConfig", cloud_config={"a": {"get_resource": "password"}}),
        "all": mime({"config": {"get_resource": "settings"}}),
    }
    outputs = {"text": {"get_attr": ["all", "config"]}, "password": {"get_resource": "password"}}
    shown = yard.deploy(template(resources, outputs))
    assert shown["password"] in shown["text"]
    assert is_secret(yard.stack().outputs["text"]["value"])


@pytest.mark.parametrize(
    ("properties", "pattern"),
    [
        ({}, "[A-Za-z0-9]{32}"),
        ({"sequence": "octdigits", "length": 200}, "[0-7]{200}"),
        ({"character_classes": [{"class": "hexdigits"}], "length": 200}, "[0-9A-F]{200}"),
        (
            {"character_sequences": [{"sequence": "!", "min": 3}], "length": 4},
            r"(?=.*\w)(\w?!\w?){3}",
        ),
    ],
)
def test_a_random_string_is_secret_and_made_of_what_was_asked(properties, pattern):
    it = instance(heat("Heat::RandomString", **properties))
    value = it.type.draw(it)["value"]
    assert is_secret(value)
    assert re.fullmatch(pattern, revealed(value))


@pytest.mark.parametrize(
    ("type_name", "given"),
    [("string", True), ("number", "1.5"), ("boolean", "False"), ("json", None)],
)
def test_a_value_that_is_fit_for_its_type_is_given_unconverted(type_name, given):
    it = instance(heat("Heat::Value", type=type_name, value=given))
    assert it.type.answer(it)[1] == {"value": given}
