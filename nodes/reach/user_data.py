"""Adds Stackyard's parts to a server's user data, in a MIME archive for cloud-init."""

import base64
import email
import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from nodes.reach import kept
from nodes.reach.cloud_init import PREPARATION
from nodes.ssh.keys import check_public

GUEST = Path(__file__).with_name("guest")
EC2_MOST_BYTES = 16_384
SURVIVES_MIME = re.compile(r"[\t\n -~]*")
# This part comes after the template's, and must add to its keys, not take their place.
APPEND = "Merge-Type: list(append)+dict(no_replace,recurse_list)+str()"


def compose(
    own: str, management_key: str | None, authorized_keys: Sequence[str], preparation: str = ""
) -> str:
    """Raises ValueError for a key that is none."""
    if not (management_key or authorized_keys or preparation):
        return own
    parts = partial(_parts, own, management_key, authorized_keys, preparation)
    whole = _archive(parts(squeeze=False))
    if len(whole.encode()) > EC2_MOST_BYTES:
        return _archive(parts(squeeze=True))
    return whole


def holds(user_data: str, text: str) -> bool:
    """Whether the text is in the user data, or in a part that MIME has encoded."""
    if text in user_data:
        return True
    parts = email.message_from_bytes(user_data.encode()).walk() if _is_mime(user_data) else ()
    contents = (part.get_payload(decode=True) for part in parts)
    return any(isinstance(content, bytes) and text.encode() in content for content in contents)


def needs_receiver(own: str, preparation: str) -> bool:
    """Whether the node may send a signal that is to be kept on it."""
    return kept.URL in preparation or holds(own, kept.URL)


def _is_mime(user_data: str) -> bool:
    return b"mime-version:" in user_data.encode()[:4096].lower()  # As cloud-init decides it.


def _parts(
    own: str,
    management_key: str | None,
    authorized_keys: Sequence[str],
    preparation: str,
    squeeze: bool,
) -> Iterator[str]:
    theirs = [own if _is_mime(own) else _part("part-001", own, squeeze)] if own else []
    ours = []
    if management_key:
        receives = needs_receiver(own, preparation)
        ours.append(_part("stackyard", _boothook(management_key, receives), squeeze))
    if preparation:
        ours.append(_part(PREPARATION, f"#cloud-boothook\n{preparation}", squeeze))
    # Parts without a name are numbered by their place, so the template's stay first where they
    # can. A boothook runs as it is read, and may signal.
    yield from ours + theirs if "cloud-boothook" in own.lower() else theirs + ours
    if authorized_keys:
        config = json.dumps({"ssh_authorized_keys": list(map(check_public, authorized_keys))})
        yield _framed("stackyard-keys", config, "text/cloud-config", APPEND)


def _boothook(management_key: str, receives: bool) -> str:
    """Not cloud-config, in which the template's `users:` or `bootcmd:` would take its place."""
    key = " ".join(check_public(management_key).split()[:2])
    script = (GUEST / "management.sh").read_text()
    script = script.replace("@KEY@", key).replace("@FOLDER@", kept.FOLDER)
    if receives:
        # cloud-init waits for whatever still holds its output.
        start = f"python3 - {kept.PORT} {kept.FOLDER} stackyard >/dev/null 2>&1"
        script += f"{start} <<'END'\n{(GUEST / 'receiver.py').read_text()}END\n"
    return f"#cloud-boothook\n{script}"


def _part(name: str, text: str, squeeze: bool) -> str:
    """With these types, cloud-init goes by how the text starts, as it does outside an archive."""
    content, content_type = text.encode(), "text/x-not-multipart; charset=utf-8"
    if squeeze and text.isascii():  # cloud-init garbles other letters in a compressed part.
        content, content_type = gzip.compress(content, mtime=0), "application/gzip"
    elif SURVIVES_MIME.fullmatch(text):
        return _framed(name, text, content_type)
    encoded = base64.encodebytes(content).decode()
    return _framed(name, encoded, content_type, "Content-Transfer-Encoding: base64")


def _framed(name: str, body: str, content_type: str, *headers: str) -> str:
    disposition = f'Content-Disposition: attachment; filename="{name}"'
    return "\n".join((f"Content-Type: {content_type}", disposition, *headers, "", body))


def _archive(parts: Iterable[str]) -> str:
    """Written out by hand: `email` would fold and encode anew an archive of the template's."""
    parts = list(parts)
    boundary = hashlib.sha256("".join(parts).encode()).hexdigest()[:24]
    head = f'Content-Type: multipart/mixed; boundary="{boundary}"\nMIME-Version: 1.0\n'
    return "".join((head, *(f"\n--{boundary}\n{part}" for part in parts), f"\n--{boundary}--\n"))
