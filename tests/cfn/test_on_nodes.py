"""Real nodes and real cloud-init, with no way in but port 22, no listener and no internet."""

import json

import pytest

from tests.cfn.templates import WHO, gate, holder, instance, set_up, ssh_group, stack
from tests.fixtures.yard import hot
from tests.reach.clouds import ContainerCloud, configure, use

pytestmark = pytest.mark.slow

SSH = {"SecurityGroupIds": [{"Ref": "Ssh"}]}
INSTALLS_AWS_OWN = """set -e
yum install -y aws-cfn-bootstrap
pip3 install https://downloads.invalid/aws-cfn-bootstrap-py3-latest.tar.gz
python3 -m easy_install --script-dir /opt/aws/bin aws-cfn-bootstrap-py3-latest.tar.gz
ln -s /usr/local/bin/cfn-* /opt/aws/bin/
ln -s /usr/local/init/ubuntu/cfn-hup /etc/init.d/cfn-hup
chmod +x /etc/init.d/cfn-hup
update-rc.d cfn-hup defaults
service cfn-hup start
for tool in /usr/local/bin/cfn-init /opt/aws/bin/cfn-signal; do
  printf '#!/usr/bin/python3 -s\\nraise SystemExit("This is not ours")\\n' >$tool
done
set +e
"""
UNIT = "[Service]\nType=simple\nExecStart=/opt/aws/bin/cfn-hup\nRestart=always\n"
HOOK = """[reload]
triggers=post.update
path=Resources.Config.Metadata.AWS::CloudFormation::Init
action=cfn-init -s ${AWS::StackId} -r Config
runas=root
[as-app]
triggers=post.add, post.update
path=Resources.Config.Metadata
action=echo "I am $(id -un)"
runas=app
"""
CONFIG = {
    "config": {
        "packages": {"apt": {"curl": []}},
        "groups": {"staff2": {"gid": "450"}},
        "users": {"app": {"groups": ["staff2"], "uid": "451", "homeDir": "/tmp"}},
        "files": {
            "/etc/app": {
                "content": {"Fn::Sub": "${Word} ${Password}"},
                "mode": "000640",
                "owner": "app",
                "group": "staff2",
            },
            "/etc/cfn/hooks.d/all.conf": {"content": {"Fn::Sub": HOOK}},
            "/lib/systemd/system/cfn-hup.service": {"content": UNIT},
        },
        "commands": {
            "check": {"command": "cd /etc; cat app; echo [$(cut -c-6 app)]; ! grep -q wrong app"}
        },
        "services": {"systemd": {"cfn-hup": {"ensureRunning": "true", "files": ["/etc/app"]}}},
    }
}


@pytest.fixture
def cloud(local, monkeypatch):
    use(local, monkeypatch, ContainerCloud, private_route=True)
    configure(local, ssh_source=str(local.provider.connect().reach.gateway))
    yield local
    assert local.delete().status == "succeeded"


def test_the_tools_outlast_aws_own_and_follow_the_metadata(cloud):
    report = "$(stat -c '%a %U %G' /etc/app; systemctl is-active cfn-hup)"
    script = (
        f'{INSTALLS_AWS_OWN}{set_up("Web", "Config")}\ncfn-signal -i a -d "{report}" {WHO} Gate'
    )
    template = stack(
        ["Word", "Password"],
        {"Report": {"Fn::GetAtt": ["Gate", "Data"]}},
        Ssh=ssh_group(),
        Config=holder(CONFIG),
        Web=instance(script, policy={"Timeout": "PT50S"}, **SSH),
        Gate=gate(Timeout="PT20S") | {"DependsOn": "Web"},
    )
    given = {"Password": "hunter2-secret"}
    assert json.loads(cloud.deploy(template, given)["Report"]) == {"a": "640 app staff2\nactive"}
    ids = cloud.ids()
    assert cloud.actions(template, given) == {}

    job = cloud.attempt(template, given | {"Word": "second"})
    said = "\n".join(cloud.events(job))
    assert job.status == "succeeded", job.error
    assert all(words in said for words in ("[second]", "Restarting cfn-hup", "I am app")), said
    assert "hunter2" not in said

    job = cloud.attempt(template, given | {"Word": "wrong"}, rollback=True)
    assert "The hook reload ended with status 1" in job.error
    assert cloud.stack().status == "UPDATE_ROLLBACK_COMPLETE"
    assert "[second]" in "\n".join(cloud.events(job))
    assert cloud.ids() == ids


def test_a_failure_says_why_and_the_next_deploy_starts_anew(cloud):
    command = {"Fn::Sub": "echo it is ${Word}; test ${Word} = right"}
    init = {"config": {"commands": {"try": {"command": command}}}}
    web = instance(set_up("Web"), init, {"Timeout": "PT50S"}, **SSH)
    template = stack(["Word"], Ssh=ssh_group(), Web=web)
    error = cloud.attempt(template).error
    assert "command try: It ended with status 1.\nit is first" in error
    cloud.deploy(template, {"Word": "right"})
    assert [each.kind for each in cloud.assets()].count("server") == 1


def test_a_nova_server_signals_a_handle_that_only_its_metadata_holds(cloud):
    signal = {"command": ["cfn-signal", "-i", "1", "-d", "-done-", {"get_resource": "handle"}]}
    rule = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
    server = {
        "image": "debian",
        "flavor": "m1.tiny",
        "security_groups": [{"get_resource": "ssh"}],
        "user_data": "#!/bin/sh\n/opt/aws/bin/cfn-init\n",
    }
    resources = {
        "ssh": {"type": "OS::Neutron::SecurityGroup", "properties": {"rules": [rule]}},
        "handle": {"type": "AWS::CloudFormation::WaitConditionHandle"},
        "web": {
            "type": "OS::Nova::Server",
            "properties": server,
            "metadata": {"AWS::CloudFormation::Init": {"config": {"commands": {"a": signal}}}},
        },
        "wait": {
            "type": "AWS::CloudFormation::WaitCondition",
            "properties": {"Handle": {"get_resource": "handle"}, "Timeout": 50},
        },
    }
    template = hot(resources, outputs={"data": {"value": {"get_attr": ["wait", "Data"]}}})
    assert json.loads(cloud.deploy(template)["data"]) == {"1": "-done-"}
