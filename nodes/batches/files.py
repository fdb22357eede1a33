"""Puts files on nodes, and fetches them."""

import base64
import posixpath
from functools import cached_property
from typing import Annotated, ClassVar

from pydantic import AfterValidator, field_validator

from nodes.batches.errand import Errand, Stop
from nodes.batches.models import Fetched
from nodes.batches.sessions import guest_call, run_script
from project.documents import limits
from project.jobs.run import Failure


def _checked_path(path: str) -> str:
    if not path.strip() or not path.isprintable() or len(path) > 4000:
        raise ValueError("A path on the node is one line, such as /etc/motd.")
    home, _, within = path.partition("/")
    if home == "~":
        within = within.lstrip("/")
        return f"./{within}" if within[:1] in ("", "~") else within
    if home.startswith("~"):
        raise ValueError(f"Write the folder's full path in place of {home}.")
    return path


NodePath = Annotated[str, AfterValidator(_checked_path)]


async def put(
    stop: Stop,
    path: str,
    data: bytes,
    mode: int | None = None,
    *,
    root: bool = True,
    name: str = "",
) -> None:
    """Whole or not at all, making its folders. With no `mode`, a file that is replaced keeps its
    own. If `path` is a folder, the file goes into it under `name`."""
    script = guest_call(
        "files.sh", "put", path, name, len(data), "" if mode is None else f"{mode:o}"
    )
    await run_script(stop, script, stop.run.call, root=root, stdin=data)


class Upload(Errand):
    kind: ClassVar[str] = "upload"

    path: NodePath
    content: str
    """In base64."""
    name: str = ""
    mode: str = ""
    root: bool = False

    @field_validator("content")
    @classmethod
    def _fits(cls, content: str) -> str:
        try:
            size = len(base64.b64decode(content := "".join(content.split()), validate=True))
        except ValueError:
            raise ValueError("The content must be in base64.") from None
        if size > limits.FILE_BYTES:
            raise ValueError(limits.TOO_LARGE)
        return content

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if "/" in name or name in (".", "..") or not name.isprintable():
            raise ValueError("A file's name has no folder in it.")
        return name

    @field_validator("mode")
    @classmethod
    def _is_octal(cls, mode: str) -> str:
        if mode and not (len(mode) in (3, 4) and set(mode) <= set("01234567")):
            raise ValueError("A mode is octal, such as 644.")
        return mode

    @cached_property
    def data(self) -> bytes:
        return base64.b64decode(self.content)

    @property
    def title(self) -> str:
        return f"Upload to {self.path[:150]}"

    async def do(self, stop: Stop) -> None:
        mode = int(self.mode, 8) if self.mode else None
        await put(stop, self.path, self.data, mode, root=self.root, name=self.name)
        stop.write("stdout", f"{len(self.data):,} bytes")


class Download(Errand):
    kind: ClassVar[str] = "download"

    path: NodePath
    root: bool = False

    @property
    def title(self) -> str:
        return f"Download {self.path[:150]}"

    async def do(self, stop: Stop) -> None:
        script, most = (
            guest_call("files.sh", "get", self.path, limits.FILE_BYTES + 1),
            2 * limits.FILE_BYTES,
        )
        answer = await run_script(stop, script, stop.run.read, root=self.root, most=most)
        data = base64.b64decode(answer)
        if len(data) > limits.FILE_BYTES:
            raise Failure(limits.TOO_LARGE)
        name = posixpath.basename(self.path)
        stop.run.ledger.save(Fetched(job=stop.run.job, node_id=stop.node.id, name=name, data=data))
        stop.write("stdout", f"{len(data):,} bytes")
