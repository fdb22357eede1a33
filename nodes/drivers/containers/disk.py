"""What Stackyard puts on a node's disk before it starts, and reads back from it."""

import io
import json
import tarfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from nodes.drivers.containers import surroundings
from nodes.drivers.containers.network.firewall import MANAGEMENT_PORT
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.contract import LOG_LIMIT, Boot
from nodes.drivers.kinds import Server
from nodes.ssh.keys import KeyMaterial

GUEST = Path(__file__).with_name("guest")
SYSTEMD = ["/sbin/init"]
PLAIN = ["/bin/sh", "/etc/stackyard/boot", "plain"]
RESULTS = "/var/log/stackyard"
READ_LIMIT = 32 * 1024 * 1024

UNITS = "etc/systemd/system"
COPIED = {
    "etc/stackyard/boot": "boot",
    "etc/cloud/cloud.cfg.d/99_stackyard.cfg": "cloud.cfg",
    f"{UNITS}/stackyard-ssh.service": "stackyard-ssh.service",
    f"{UNITS}/stackyard-user-data.service": "stackyard-user-data.service",
    f"{UNITS}/ssh.service.d/stackyard.conf": "ssh.conf",
    f"{UNITS}/systemd-reboot.service.d/stackyard.conf": "reboot.conf",
    f"{UNITS}/multi-user.target.d/stackyard.conf": "multi-user.conf",
}


def seed(record: ServerRecord, spec: Server, user_keys: list[str], host_key: KeyMaterial) -> bytes:
    """A tar archive to unpack at the node's root."""
    sshd_config = (GUEST / "sshd_config").read_text() + f"Port {MANAGEMENT_PORT}\n"
    public = {path: (GUEST / name).read_text() for path, name in COPIED.items()} | {
        "etc/stackyard/sshd_config": sshd_config,
        "etc/stackyard/user": record.user,
        "etc/stackyard/user_keys": lines(user_keys),
        "etc/stackyard/management_keys": lines(filter(None, [spec.management_key])),
        "etc/ssh/ssh_host_ed25519_key.pub": lines([host_key.public]),
        "etc/cloud/cloud.cfg.d/99_stackyard_user.cfg": json.dumps(
            {"system_info": {"default_user": {"name": record.user}}}
        ),
        "var/lib/cloud/seed/nocloud/meta-data": json.dumps(
            {"instance-id": record.id, "local-hostname": record.hostname}
        ),
        "etc/apt/apt.conf.d/90stackyard": lines(surroundings.apt_proxy_configuration()),
        "usr/local/share/ca-certificates/stackyard.crt": surroundings.certificates(),
    }
    secret = dict.fromkeys(
        ("etc/stackyard/host_key", "etc/ssh/ssh_host_ed25519_key"), host_key.private
    )
    runnable = {"var/lib/cloud/seed/nocloud/user-data": spec.user_data}
    if spec.preparation:
        runnable["etc/stackyard/preparation"] = spec.preparation
    return _archive({0o644: public, 0o600: secret, 0o700: runnable})


def lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def _archive(files_by_mode: Mapping[int, Mapping[str, str]]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for mode, files in files_by_mode.items():
            for path, text in files.items():
                content, entry = text.encode(), tarfile.TarInfo(path)
                entry.size, entry.mode, entry.mtime = len(content), mode, int(time.time())
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def read_results(chunks: Iterator[bytes]) -> Boot:
    """From a tar stream of RESULTS. The node's root decides what that holds, and how much."""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > READ_LIMIT:
            break
    files = {}
    # The stream is cut short at the limit, or when the output grows while it is sent.
    with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for entry in archive:
            content = data[entry.offset_data : entry.offset_data + entry.size]
            files[PurePosixPath(entry.name).name] = bytes(content[-LOG_LIMIT:])
    log = files.get("output", b"").decode(errors="ignore")
    if status := files.get("exit-status", b"").strip():
        return Boot("succeeded" if status == b"0" else "failed", log)
    return Boot("running", log)
