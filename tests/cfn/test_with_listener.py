"""A real node that fetches from the listener, and installs packages that it has built itself."""

import json
import threading

import pytest

from stacks.signals import listener
from tests.cfn.templates import WHO, gate, instance, stack

pytestmark = pytest.mark.slow

PACKAGES = r"""
mkdir -p /srv/repo /srv/none /tmp/deb/DEBIAN; cd /srv/repo
printf 'Package: greeter\nVersion: 1.2\nArchitecture: all\nMaintainer: a\n' >Packages
echo Description: b >>Packages
cp Packages /tmp/deb/DEBIAN/control
dpkg-deb -b /tmp/deb greeter.deb
echo "Filename: ./greeter.deb
Size: $(stat -c %s greeter.deb)
SHA256: $(sha256sum greeter.deb | cut -c-64)" >>Packages
echo 'deb [trusted=yes] file:/srv/repo ./' >/srv/list
echo 'Dir::Etc::SourceList "/srv/list"; Dir::Etc::SourceParts "/srv/none";' >/etc/apt/apt.conf.d/99
"""
UNIT = "[Service]\nType=forking\nPIDFile=/var/run/cfn-hup.pid\nExecStart=/opt/aws/bin/cfn-hup\n"
CONFIG = {
    "packages": {"apt": {"greeter": ["1.2"]}},
    "files": {"/etc/systemd/system/cfn-hup.service": {"content": UNIT}},
    "services": {"systemd": {"cfn-hup": {"ensureRunning": "true"}}},
}
REPORT = """
dpkg-query -W greeter
systemctl show -p SubState cfn-hup
sed 's/hmac.new(b"/&other/' /var/lib/stackyard/cfn/fetch | sh 2>&1 || echo refused
"""


@pytest.fixture
def listening(local):
    stop = threading.Event()
    (thread := threading.Thread(target=listener.serve, args=[stop])).start()
    yield local
    stop.set()
    thread.join()
    assert local.delete().status == "succeeded"


def test_a_node_installs_a_package_and_runs_only_a_parcel_with_its_own_seal(listening):
    script = f"""set -e
trap 'cfn-signal -e 1 {WHO} Gate' ERR
{PACKAGES}
/opt/aws/bin/cfn-init -v --role web --url https://cfn.invalid {WHO} Web
cfn-signal -i a --role=web -d "$({REPORT})" {WHO} Gate"""
    template = stack(
        outputs={"Report": {"Fn::GetAtt": ["Gate", "Data"]}},
        Web=instance(script, {"config": CONFIG}),
        Gate=gate(Timeout="PT50S") | {"DependsOn": "Web"},
    )
    assert json.loads(listening.deploy(template)["Report"])["a"].splitlines() == [
        "greeter\t1.2",
        "SubState=running",
        "The listener's answer is not Stackyard's.",
        "refused",
    ]
