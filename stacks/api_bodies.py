"""What the stack and catalog routes of the HTTP API are sent."""

import json
from typing import Any, Self

from pydantic import Base64Bytes, Field, model_validator

from project.api.reading import Body
from project.documents import limits
from project.errors import Refused
from project.networks.access import Access
from stacks.actions import NAME
from stacks.editor import actions as own_catalog
from stacks.language.bundle import Bundle, entry_candidates, unpack


class Consent(Body):
    allow_data_loss: bool = Field(default=False, description="Lets the plan destroy volumes.")


class Options(Consent):
    rollback_on_failure: bool = False


class Scale(Options):
    resource: str = Field(description="A scaling group, or a scaling policy.")
    size: int | None = Field(None, description="For a group.")


class Files(Body):
    template: str | dict[str, Any] | None = Field(None, description="Its text, or a JSON object.")
    archive: Base64Bytes | None = Field(
        None, description="In place of `template`: a zip or a CSAR."
    )
    files: dict[str, str] = Field(
        {}, description="The text of each file that it names, by path or URL."
    )
    environment: str | dict[str, Any] | None = Field(None, description="A Heat environment.")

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


class Source(Files):
    provider: str | None = None
    catalog: str | None = Field(None, description="In place of `template`: a name in the catalog.")
    version: int | None = Field(None, description="Of `catalog`. Without it, the newest.")
    parameters: dict[str, Any] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self.require_one_source(self.catalog, "a name in the catalog")
        if self.version is not None and self.catalog is None:
            raise ValueError("A version needs a name in the catalog.")
        return self

    def open(self, access: Access) -> Bundle:
        if self.catalog is None:
            return self.bundle()
        return own_catalog.find(access, self.catalog, self.version).open()


class Upload(Options, Source):
    keep_parameters: bool = Field(
        default=True, description="If false, those that are left out go back to their defaults."
    )
    renames: dict[str, str] = Field({}, description="Old resource paths to new ones.")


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
    """An object goes on lines, for diagnostics and diffs, unless that takes it past the limit."""
    if isinstance(content, str):
        return content.encode()
    text = bytearray()
    for piece in json.JSONEncoder(indent=2).iterencode(content):
        text += piece.encode()
        if len(text) > limits.FILE_BYTES:
            return json.dumps(content).encode()
    return bytes(text)
