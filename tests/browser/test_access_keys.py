"""A key from the dashboard, in the hands of boto3 and the AWS CLI."""

import json
import re
from functools import partial

import boto3
import pytest
from botocore.exceptions import ClientError
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.cloudformation.samples import TEMPLATE
from tests.labs import aws_cli
from tests.labs.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_a_key_is_made_used_and_revoked(page, site, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    page.goto("/n/default/access-keys/")
    follow(page, "New key")
    page.get_by_label("Provider", exact=True).select_option(label="simulator")
    press(page, "Make the key")
    shown = dict(re.findall(r"AWS_(\w+)=(\S+)", page.locator("#key").inner_text()))
    assert shown["ENDPOINT_URL_CLOUDFORMATION"] == f"{site.url}/cloudformation/"
    cfn = boto3.client(
        "cloudformation",
        shown["DEFAULT_REGION"],
        endpoint_url=shown["ENDPOINT_URL_CLOUDFORMATION"],
        aws_access_key_id=shown["ACCESS_KEY_ID"],
        aws_secret_access_key=shown["SECRET_ACCESS_KEY"],
    )
    cfn.create_stack(StackName="app", TemplateBody=TEMPLATE)
    cfn.get_waiter("stack_create_complete").wait(StackName="app", WaiterConfig={"Delay": 1})
    follow(page, "Done")
    expect(page.get_by_text(shown["ACCESS_KEY_ID"])).to_be_visible()
    assert shown["SECRET_ACCESS_KEY"] not in page.content()
    press(page, "Revoke")
    expect(page.get_by_text("is revoked")).to_be_visible()
    with pytest.raises(ClientError, match="InvalidClientTokenId"):
        cfn.list_stacks()


def test_the_aws_cli_deploys_updates_and_deletes(site, tmp_path):
    aws, named = aws_cli.client(site, tmp_path), ("--stack-name", "cli")
    (template := tmp_path / "disk.yaml").write_text(TEMPLATE)
    deploy = partial(aws, "deploy", *named, "--template-file", template)

    assert "Successfully" in deploy("--tags", "team=web", "--capabilities", "CAPABILITY_IAM")
    assert "Successfully" in deploy("--parameter-overrides", "Size=2", "--disable-rollback")
    aws("wait", "stack-update-complete", *named)
    assert "No changes to deploy" in deploy("--no-fail-on-empty-changeset")
    (stack,) = json.loads(aws("describe-stacks", *named))["Stacks"]
    assert [each["OutputValue"] for each in stack["Outputs"]] == [stack["StackId"], "2", "****"]
    assert stack["Tags"] == [{"Key": "team", "Value": "web"}]
    aws("delete-stack", *named)
    aws("wait", "stack-delete-complete", *named)
    assert "does not exist" in aws("describe-stacks", *named, succeeds=False)
