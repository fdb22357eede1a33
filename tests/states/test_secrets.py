"""What a template makes of a secret shows no more than the secret does."""

import re

import pytest

from nodes.groups.actions import set_settings
from nodes.states import runs
from nodes.states.reading import read
from nodes.states.reading.secrecy import Secrecy
from project.documents.diagnostics import Refusal

PILLAR = {"password": "qzxjkvw-zq", "name": "web"}


def reading(text):
    return read("f.sls", text.encode(), PILLAR, Secrecy([PILLAR["password"]]))


@pytest.mark.parametrize(
    "made",
    [
        "pillar.password",
        "pillar.password | upper | base64_encode | lower",
        "pillar.password[:3]",
        "pillar.password[0]",
        "'a' ~ pillar.password[:3]",
        "'a' + pillar.password[:3]",
        "pillar.password.split('-')[1]",
        "'%.4s' % pillar.password",
        "pillar.values() | map('reverse') | join",
    ],
)
def test_a_name_is_not_made_of_a_secret(made):
    with pytest.raises(Refusal) as refusal:
        reading(f"x{{{{ {made} }}}}y: cloud.absent")
    [fault] = refusal.value.diagnostics
    assert re.match(r'The name "x?\*{6}y?" is made of a secret', fault.message)


def test_a_filter_block_is_followed():
    with pytest.raises(Refusal) as refusal:
        reading("{% filter upper %}{{ pillar.password }}: {% endfilter %}cloud.absent")
    assert '"******" is made of a secret' in refusal.value.diagnostics[0].message


def test_what_stands_beside_a_secret_is_none():
    text = "{{ pillar.get('name') | upper }}: {cloud.absent: [unless: {{ pillar.password[1:] }}]}"
    [state] = reading(text)
    assert (state.name, state.unless) == ("WEB", ["zxjkvw-zq"])


def test_no_result_event_or_error_shows_it(yard):
    set_settings(yard.access, yard.network, PILLAR)
    text = """
        {% set made = pillar.password[:8] | upper %}
        {{ made }}: {cloud.present: [name: web, provider: simulator, image: {{ made }}]}
        b{{ made }}: {cloud.absent: [name: db, provider: {{ made }}]}
    """
    job = yard.finish(runs.run_file(yard.access, "a", text.encode(), test=False))
    shown = str([runs.report(job), list(job.events.values())])
    assert [each["result"] for each in runs.report(job)["results"].values()] == [True, False]
    assert "******" in shown
    assert "qzx" not in shown.lower()
