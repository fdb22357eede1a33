import pytest

from stacks.language.values import Secret
from stacks.resources.metadata import texts_in
from stacks.resources.tool_calls import resources_named


@pytest.mark.parametrize(
    "script",
    [
        "/opt/aws/bin/cfn-init -s arn:aws:a/b -r Config --region here",
        "cfn-init -v \\\n  --stack s \\\r\n  --resource=Config",
        "sudo cfn-init >/var/log/cfn-init.log 2>&1 -r 'Config' || tidy -r app",
        "cfn-init --region $(curl $(url) | jq -r app) --role `ls -r app` -r Config",
        "key=$(cfn-get-metadata -r Config -k a) tidy -r app\ntidy $key -r app",
        "cfn-init -r Config # not -r app",
        "bash -c 'cfn-init -r Config'; tidy -r app",
        'NAME="Config"; OTHER=app\ncfn-init -r "${NAME}"\ntidy -r $OTHER',
        "for each in Config; do cfn-init -r $each; done; echo app",
        'WHO="--stack s --resource Config"\nOTHER="-r app"\ncfn-init $WHO\ntidy $OTHER',
        "INIT=/opt/aws/bin/cfn-init\n$SUDO $INIT -r Config\n$TIDY -r app",
        "[hook]\npath = Resources.Config.Metadata\naction=tidy -r app",
    ],
)
def test_a_tools_own_option_names_a_resource(script):
    assert resources_named(script) == {"Config"}


@pytest.mark.parametrize(
    "script",
    [
        "tidy -r app; cfn-init",
        "cfn-init\ntidy --resource app",
        "cfn-init && tidy -r app",
        "cfn-init | tidy -r app",
        "cfn-signal -r app --resource app",
        "zip /var/log/cfn-init.log -r app",
        "cfn-init -r $UNSET; echo app",
        "cp Resources.app /srv",
    ],
)
def test_nothing_else_does(script):
    assert resources_named(script) == set()


def test_a_command_goes_on_through_a_join_and_ends_with_its_value():
    join = {"Fn::Join": ["", ["cfn-init -s ", {"Ref": "AWS::StackName"}, " -r Joined"]]}
    commands = {"a": join, "b": Secret(["cfn-init", "-r", "Listed"]), "c": "tidy -r app"}
    assert resources_named(texts_in(commands)) == {"Joined", "Listed"}
