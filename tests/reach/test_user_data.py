"""`test_containers.py` has the real cloud-init read these samples."""

import email
import subprocess
import sys
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest

from nodes.reach import cloud_init, kept
from nodes.reach.user_data import EC2_MOST_BYTES, compose, holds
from nodes.ssh import keys

KEY = keys.generate().public
SIGNALLING = f"#!/bin/sh\ncurl {kept.URL}/signals/token\n"
LONG = SIGNALLING + "".join(f"echo line {number} of many\n" for number in range(720))


def archive(*texts):
    return MIMEMultipart(_subparts=[MIMEText(text) for text in texts]).as_string()


SAMPLES = {
    "none": "",
    "script": SIGNALLING,
    "no line end": "#!/bin/sh\ntrue",
    "letters": "#!/bin/sh\necho é 世界\n",
    "carriage returns": "#!/bin/sh\r\ntrue\r",
    "cloud-config": "\n#cloud-config\nusers: []\n",
    "jinja": "## template: jinja\n#!/bin/sh\necho {{ v1.region }}\n",
    "boothook": "#cloud-boothook\n#!/bin/sh\ntrue\n",
    "ignored": "role: web\n\n--x\nrm -rf /tmp/x\n",
    "mail": "#!/bin/sh\nsendmail <<E\nMIME-Version: 1.0\n\nE\n",
    "mime": archive("#!/bin/sh\necho é\n", "#cloud-config\nusers: []\n"),
    "one part": MIMEText("#!/bin/sh\ntrue\n", "x-shellscript").as_string(),
    "cloud-config archive": "#cloud-config-archive\n- '#!/bin/sh'\n- 'users: []'\n",
    "long": LONG,
}


def contents(text):
    parts = email.message_from_string(text).walk()
    return {part.get_filename(): part.get_payload(decode=True) for part in parts}


def test_with_nothing_to_add_the_user_data_is_sent_as_it_is():
    assert compose("<powershell>", None, []) == "<powershell>"


@pytest.mark.parametrize("name", ["script", "letters", "carriage returns", "ignored"])
def test_the_templates_part_keeps_every_byte_and_the_whole_never_varies(name):
    whole = compose(SAMPLES[name], KEY, [KEY])
    assert contents(whole)["part-001"] == SAMPLES[name].encode()
    assert whole == compose(SAMPLES[name], KEY, [KEY])


def test_a_script_that_fits_ec2_alone_still_fits():
    assert EC2_MOST_BYTES - 1000 < len(LONG) <= EC2_MOST_BYTES
    assert len(compose(LONG, KEY, [KEY])) <= EC2_MOST_BYTES


def test_only_a_node_that_will_signal_to_itself_gets_the_receiver():
    encoded = archive(SIGNALLING + "# é")
    assert kept.URL not in encoded
    assert holds(encoded, "token")
    assert b"python3" in contents(compose(encoded, KEY, []))["stackyard"]
    assert b"python3" not in contents(compose("#!/bin/sh", KEY, []))["stackyard"]


def test_a_keys_comment_stays_out_of_the_script():
    assert "o'clock" not in compose("", f"{KEY} five o'clock", [])


def test_the_first_whole_list_on_the_console_gives_the_host_key():
    rsa, later = keys.generate("rsa").public, keys.generate().public
    lines = [cloud_init.KEYS_BEGIN, f"{rsa} root@web", f"{KEY} root@web", cloud_init.KEYS_END]
    console = "".join(f"[  9.1] cloud-init[7]: {line}\r\n" for line in lines)
    assert cloud_init.host_key(f"{later}\n{console}{console.replace(KEY, later)}") == KEY
    assert cloud_init.host_key(console.replace(KEY, KEY[:40])) == rsa
    assert cloud_init.host_key(console[:-60]) is None


def test_a_cloud_driver_can_be_imported_without_paramiko():
    code = "import sys, nodes.reach.cloud; sys.exit('paramiko' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_failed_preparation_fails_the_boot_though_cloud_init_only_warns():
    warning = "Boothooks script /var/lib/cloud/instances/i-1/boothooks/%s execution error"
    end = "Cloud-init v. 22.4.2 finished at noon"
    for name, status in (("stackyard-preparation", "failed"), ("part-001", "succeeded")):
        log = f"{warning % name}\n{end}"
        assert cloud_init.boot_from_console(log).status == status
        assert cloud_init.boot_from_node(f'{{"errors":[]}}\n{log}').status == status
