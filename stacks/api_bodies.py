"""What the stack and catalog routes of the HTTP API are sent."""

import json
from typing import Any, Self

from ninja import Schema
from pydantic import Base64Bytes, ConfigDict, Field, model_validator

from project.errors import Refused
from stacks.actions import NAME
from stacks.language.bundle import Bundle, entry_candidates, unpack


class Options(Schema):
    model_config = ConfigDict(extra="forbid")

    allow_data_loss: bool = False
    rollback_on_failure: bool = False


class Scale(Options):
    resource: str
    size: int | None = None


class Files(Schema):
    model_config = ConfigDict(extra="forbid")

    template: str | dict[str, Any] | None = None
    archive: Base64Bytes | None = None
    files: dict[str, str] = {}
    environment: str | dict[str, Any] | None = None

    def require_one_source(self, other: object, words: str) -> None:
        """`other` names a stored bundle, which is taken whole."""
        if sum(each is not None for each in (self.template, self.archive, other)) != 1:
            raise ValueError(f"Give either a template, an archive that holds one, or {words}.")
        if other is not None and (self.files or self.environment is not None):
            raise ValueError(f"Files and an environment cannot be added to {words}.")

    def bundle(self) -> Bundle:
        uploads = {name: _as_bytes(text) for name, text in self.files.items()}
        uploads |= {} if self.archive is None else {"archive.zip": self.archive}
        files = unpack(uploads) if uploads else {}
        if self.template is None:
            entry = _entry_of(files)
        else:
            files[entry := "(template)"] = _as_bytes(self.template)
        if self.environment is None:
            return Bundle(entry, files)
        files["(environment)"] = _as_bytes(self.environment)
        return Bundle(entry, files, ("(environment)",))


class Upload(Options, Files):
    provider: str | None = None
    catalog: str | None = None
    version: int | None = None
    parameters: dict[str, Any] = {}
    keep_parameters: bool = True
    renames: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self.require_one_source(self.catalog, "a name in the catalog")
        if self.version is not None and self.catalog is None:
            raise ValueError("A version needs a name in the catalog.")
        return self


class NewVersion(Files):
    stack: str | None = Field(None, pattern=f"^{NAME.pattern}$")
    note: str = ""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self.require_one_source(self.stack, "a stack")
        return self


def _entry_of(files: dict[str, bytes]) -> str:
    found = entry_candidates(files)
    if len(found) != 1:
        raise Refused(f"The archive needs one main template. It has: {', '.join(found) or 'none'}.")
    return found[0]


def _as_bytes(content: str | dict[str, Any]) -> bytes:
    return (content if isinstance(content, str) else json.dumps(content)).encode(errors="replace")
