"""The forms that start batches."""

import base64
from typing import IO, Any, ClassVar, Final

from django import forms

from nodes.batches.actions import refusing_bad_values
from nodes.batches.commands import tool_for
from nodes.batches.errand import errand_class
from nodes.batches.pace import MOST_AT_ONCE, MOST_SECONDS, Pace
from nodes.groups.forms import ReferencesField
from project.documents import limits
from project.documents.diagnostics import Refusal
from project.documents.document import decode
from project.errors import Refused
from project.networks.models import Network


class PaceForm(forms.Form):
    """Once it is valid, it has a `pace`."""

    at_once = forms.IntegerField(
        label="Nodes at once",
        required=False,
        min_value=1,
        max_value=MOST_AT_ONCE,
        help_text="Empty: in parallel. 1: one by one. More: rolling.",
    )
    failure_limit = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="No further node is begun once so many have failed. Empty: it goes on.",
    )
    timeout = forms.IntegerField(
        label="Time-out (seconds)",
        required=False,
        min_value=1,
        max_value=MOST_SECONDS,
        help_text="For each node. Empty: 600 for a command, 60 for facts, 3,600 for other work.",
    )

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in Pace.model_fields]

    @property
    def pace_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in Pace.model_fields]

    def clean(self) -> dict[str, Any]:
        given = {name: self.cleaned_data.get(name) for name in Pace.model_fields}
        try:
            with refusing_bad_values():
                self.pace = Pace(**given)
        except Refused as refusal:
            self.add_error("failure_limit", str(refusal))
        return self.cleaned_data


def _root() -> forms.BooleanField:
    return forms.BooleanField(label="As root", required=False)


def _lines(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "spellcheck": "false"})


class ErrandForm(PaceForm):
    """Once it is valid, it has an `errand` too."""

    label: ClassVar[str]
    about: ClassVar[str]

    def __init__(self, kind: str, network: Network, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._class = errand_class(kind)
        self.fields = {"nodes": ReferencesField(network), **self.fields}

    def clean(self) -> dict[str, Any]:
        super().clean()
        try:
            if not self.errors:
                given = self.cleaned_data | self.from_files()
                with refusing_bad_values():
                    self.errand = self._class(**{k: given[k] for k in self._class.model_fields})
        except (Refused, Refusal) as refusal:
            self.add_error(None, str(refusal))
        return self.cleaned_data

    def from_files(self) -> dict[str, Any]:
        return {}


class CommandForm(ErrandForm):
    label, about = "Command", "It runs in the login's shell, with no input."

    command = forms.CharField(widget=_lines(3))
    root = _root()


class ScriptForm(ErrandForm):
    label, about = "Script", "It runs as root, with the node's settings."

    text = forms.CharField(widget=_lines(10), required=False, strip=False)
    file = forms.FileField(label="Or a file", required=False)
    tool = forms.ChoiceField(
        label="It is",
        required=False,
        choices={
            "": "As the file's ending says, or else a script",
            "script": "A script",
            "ansible": "An Ansible playbook",
            "puppet": "A Puppet manifest",
        },
    )
    dry_run = forms.BooleanField(required=False, help_text="For a playbook or a manifest.")

    def from_files(self) -> dict[str, Any]:
        file, text, tool = (self.cleaned_data[name] for name in ("file", "text", "tool"))
        if not file:
            return {"tool": tool or "script"}
        if text.strip():
            raise Refused("Give a text or a file, not both.")
        return {"text": decode(file.name, _read(file)), "tool": tool or tool_for(file.name)}


class UploadForm(ErrandForm):
    label, about = "Upload", "The file arrives whole or not at all."

    file = forms.FileField(allow_empty_file=True)
    path = forms.CharField(help_text="The file or folder on each node.")
    mode = forms.CharField(required=False, help_text="Empty: that of the file it replaces, or 644.")
    root = _root()

    def from_files(self) -> dict[str, Any]:
        file = self.cleaned_data["file"]
        return {"name": file.name, "content": base64.b64encode(_read(file)).decode()}


class DownloadForm(ErrandForm):
    label, about = "Download", "Each node's file is then on the page of results."

    path = forms.CharField(help_text="The file on each node.")
    root = _root()


class AuthorizeForm(ErrandForm):
    label, about = "Authorize a key", "Whoever has its private half can then sign in."

    key = forms.CharField(label="Public key", widget=_lines(3))
    user = forms.CharField(required=False, help_text="Empty: the node's own user.")


class RevokeForm(AuthorizeForm):
    label, about = "Revoke a key", "The key that Stackyard signs in with is never revoked."


class FactsForm(ErrandForm):
    label, about = (
        "Gather facts",
        "The OS, CPUs, memory, disks and addresses, for each node's page.",
    )


def _read(file: IO[bytes]) -> bytes:
    return file.read(limits.FILE_BYTES + 1)


FORMS: Final[dict[str, type[ErrandForm]]] = {
    "command": CommandForm,
    "script": ScriptForm,
    "upload": UploadForm,
    "download": DownloadForm,
    "authorize": AuthorizeForm,
    "revoke": RevokeForm,
    "facts": FactsForm,
}
