"""Where a git repository is, and what it takes to read it."""

import re
from urllib.parse import SplitResult, urlsplit

from pydantic import BaseModel, ConfigDict, Field

from nodes.ssh.keys import check_public, load_private
from project.errors import Refused

_LIKE_SCP = re.compile(r"([\w.-]+@[\w.-]+):(?!//)(.+)")
_HOST_KEY = re.compile(r"(?:ssh|ecdsa)-\S+ AAAA\S+")


class Remote(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    git: str = Field(max_length=500)
    revision: str = Field("", max_length=255)
    secret: str | None = None
    """None keeps the stored one, for as long as the address stays the same."""
    host_key: str = ""
    allow_host: bool = False


def parse(url: str) -> SplitResult:
    try:
        like_scp = _LIKE_SCP.fullmatch(url)
        parts = urlsplit(f"ssh://{like_scp[1]}" if like_scp else url)
        parts = parts._replace(path=like_scp[2]) if like_scp else parts
        is_whole = parts.hostname and parts.port != 0 and not parts.path.startswith("-")
    except ValueError:
        is_whole = False
    if not (is_whole and parts.scheme in ("https", "http", "ssh") and re.fullmatch("[!-~]+", url)):
        raise Refused("A repository's address is like https://HOST/PATH or git@HOST:PATH.")
    if parts.password or parts.query or len(parts.username or "") > 32:
        raise Refused("An address is shown to every member. Give a token apart from it.")
    return parts


def checked(remote: Remote) -> Remote:
    """With its host key as Stackyard keeps those."""
    scheme, secret = parse(remote.git).scheme, remote.secret
    if not remote.revision.isprintable():
        raise Refused("A revision is the name of a branch or a tag, or the id of a commit.")
    if scheme == "http" and secret and not remote.allow_host:
        raise Refused("Over http:// a token would travel in clear. Use https://.")
    if scheme != "ssh":
        if remote.host_key:
            raise Refused("A host key is only for an SSH address.")
        return remote
    if not (found := _HOST_KEY.search(remote.host_key)):
        raise Refused("An SSH address needs its host's key, as `ssh-keyscan HOST` prints it.")
    try:
        if secret:  # An import has none.
            load_private(secret)
        return remote.model_copy(update={"host_key": check_public(found[0])})
    except ValueError as error:
        raise Refused(str(error)) from None
