"""Today's code opens the data directory of each version, as `make` stored it."""

import json
import tarfile

import pytest
import requests

from tests.labs.site import Site
from tests.teams.authenticator import code_for
from tests.upgrade import answers, calls
from tests.upgrade.calls import call, run
from tests.upgrade.make import STORED

NOTHING_HAS_EXPIRED = """
from datetime import timedelta
from django.utils import timezone
from project.networks.models import ApiToken, Invitation

for model in ApiToken, Invitation:
    model.objects.update(expires_at=timezone.now() + timedelta(days=1))
"""


@pytest.mark.slow
@pytest.mark.parametrize("archive", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_a_stored_home_says_what_it_said_and_work_goes_on_in_it(archive, tmp_path):
    with tarfile.open(archive) as stored:
        stored.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's has none.
        stored.extractall(tmp_path)
    record = json.loads((tmp_path / "record.json").read_text())
    site = Site(tmp_path, environment=calls.ENVIRONMENT)
    site.token = record["token"]
    site.python(NOTHING_HAS_EXPIRED)  # The first command migrates.

    with answers.at_rest(site):
        said = {path: answers.ask(site, path) for path in reversed(record["answers"])}
        assert list(answers.differences(record["answers"], said, "")) == []
        signs_in(site, **record["member"])
        client = calls.cloudformation(site, record["access_key"])
        assert client.describe_change_set(StackName="aws", ChangeSetName="next")["Changes"]
        calls.send_signal(site, record["parked"]["handle"], "second")
        call(site, "POST", "actions/forget", references=["rack"])  # Its port is not ours now.
    with site:
        calls.finish(site, record["parked"]["job"])
        run(site, "POST", "stacks/failed/retry")
        updates_and_deletes(site)


def signs_in(site, two_factor, **password):
    browser = requests.Session()
    asked = calls.submit(browser, browser.get(f"{site.url}/sign-in/"), **password)
    home = calls.submit(browser, asked, code=code_for(two_factor, ahead=30))
    assert home.url.startswith(f"{site.url}/n/{calls.NETWORK}/")


def updates_and_deletes(site):
    before = call(site, "GET", "stacks/heat?reveal=true")
    run(site, "POST", "stacks/heat/revisions/1/deploy")
    after = call(site, "GET", "stacks/heat?reveal=true")
    ids = [{each["name"]: each["id"] for each in stack["resources"]} for stack in (before, after)]
    del ids[0]["group/1"]
    assert (ids[1], after["outputs"]) == (ids[0], before["outputs"])

    run(site, "DELETE", "stacks/heat", allow_data_loss=True)
    assert "heat" not in [stack["name"] for stack in call(site, "GET", "stacks")["items"]]


def test_only_an_added_key_is_no_difference():
    old = {"same": [{"a": 1}], "changed": 1, "dropped": None, "shorter": [1, 2]}
    new = {"same": [{"a": 1, "added": 2}], "changed": 2, "shorter": [1]}
    places = {each.partition(":")[0] for each in answers.differences(old, new, "")}
    assert places == {".changed", ".dropped", ".shorter"}
