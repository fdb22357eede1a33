"""Reads what cloud-init tells of a boot, on the console or on the node. A node wrote all of it."""

import re
from contextlib import suppress

from nodes.drivers.contract import LOG_LIMIT, Boot
from nodes.ssh.keys import check_public

BOOT_COMMAND = (
    "tr -d ' \\n' </run/cloud-init/result.json | head -c 4096; echo; "
    f"sudo -n tail -c {LOG_LIMIT} /var/log/cloud-init-output.log"
)
"""Prints the result on one line, which is empty until there is one, and then the log."""

PREPARATION = "stackyard-preparation"
"""The name of the boothook that makes the cfn tools answer."""

FINISHED = re.compile(r"Cloud-init v\. \S{1,80} finished at ")
# Of cloud-config that it cannot read, and of a boothook that fails, cloud-init only warns.
WARNINGS = ("Failed loading yaml blob", f"/boothooks/{PREPARATION} execution error")
FAILURES = (*WARNINGS, "Failed to run module ", "Failed running /var/lib/cloud/")
KEYS_BEGIN, KEYS_END = "-----BEGIN SSH HOST KEY KEYS-----", "-----END SSH HOST KEY KEYS-----"
KEY_KINDS = ("ssh-ed25519", "ecdsa-sha2-nistp256", "ssh-rsa")


def boot_from_node(output: str) -> Boot:
    result, _, log = output.partition("\n")
    if not result:
        return Boot("running", log[-LOG_LIMIT:])
    is_clean = '"errors":[]' in result and not any(words in log for words in WARNINGS)
    return Boot("succeeded" if is_clean else "failed", log[-LOG_LIMIT:])


def boot_from_console(console: str) -> Boot:
    log = console.encode(errors="replace")[-LOG_LIMIT:].decode(errors="ignore")
    if not FINISHED.search(log):
        return Boot("running", log)
    return Boot("failed" if any(words in log for words in FAILURES) else "succeeded", log)


def host_key(console: str) -> str | None:
    """From the first list of keys, since a later one may be the work of anybody on the node."""
    listed, ended, _ = console.partition(KEYS_BEGIN)[2].partition(KEYS_END)
    for kind in KEY_KINDS if ended else ():
        if found := re.search(rf"{kind} [A-Za-z0-9+/=]{{1,3000}}", listed):
            with suppress(ValueError):  # The kernel may have written into the middle of it.
                return check_public(found[0])
    return None
