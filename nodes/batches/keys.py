"""Adds a public key to a user's `authorized_keys`, or takes it out."""

import re
from typing import Annotated, ClassVar

from cryptography.hazmat.primitives import serialization
from pydantic import AfterValidator

from nodes.batches.errand import Errand, Stop
from nodes.batches.sessions import guest_call, run_script
from nodes.reach.doors import Door
from nodes.ssh.keys import check_public, fingerprint, load_private
from project.jobs.run import Failure


def _checked_user(user: str) -> str:
    if user and not re.fullmatch(r"\w[\w.@$-]{0,99}", user):
        raise ValueError(f'"{user}" is not the name of a user.')
    return user


def _way_in(door: Door) -> str:
    public = load_private(door.private_key).public_key()
    line = public.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return line.decode()


class _KeyErrand(Errand):
    key: Annotated[str, AfterValidator(check_public)]
    user: Annotated[str, AfterValidator(_checked_user)] = ""
    """With none, the user that the node's page names."""

    @property
    def title(self) -> str:
        return f"{self.kind.capitalize()} the key {fingerprint(self.key)}"

    @property
    def detail(self) -> str:
        return self.key

    async def do(self, stop: Stop) -> None:
        user = self.user or stop.node.user or stop.door.user
        other = "" if user == stop.door.user else user
        script = guest_call("keys.sh", self.kind, other, self.key.split()[1], self.key)
        stop.write("stdout", await run_script(stop, script, stop.run.call, root=bool(other)))


class Authorize(_KeyErrand):
    kind: ClassVar[str] = "authorize"


class Revoke(_KeyErrand):
    kind: ClassVar[str] = "revoke"

    async def do(self, stop: Stop) -> None:
        if fingerprint(self.key) == fingerprint(_way_in(stop.door)):
            raise Failure("Stackyard itself signs in with this key, so it was not revoked.")
        await super().do(stop)
