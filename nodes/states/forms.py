from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from nodes.holdings import Holding
from nodes.models import Node
from nodes.states.running.volumes import NAME
from project.documents import limits
from project.networks.models import Network

EXAMPLE = "data:\n  cloud.volume_present:\n    - provider: simulator\n    - size: 10"


class FileForm(forms.Form):
    file = forms.FileField(label="State file", required=False, max_length=200)
    text = forms.CharField(
        label="Or paste one",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 12, "spellcheck": "false", "placeholder": EXAMPLE}),
    )

    def clean(self) -> None:
        given = self.cleaned_data
        if not self.errors and bool(given["file"]) == bool(given["text"].strip()):
            raise forms.ValidationError("Choose a file or paste its text, one of the two.")

    def name_and_content(self) -> tuple[str, bytes]:
        if file := self.cleaned_data["file"]:
            return file.name, file.read(limits.FILE_BYTES + 1)
        return "pasted.sls", self.cleaned_data["text"].encode()


class NewVolumeForm(forms.Form):
    name = forms.RegexField(
        rf"\A{NAME.pattern}\Z",
        error_messages={"invalid": "Use up to 255 letters, digits, dots, hyphens and underscores."},
    )
    size = forms.IntegerField(label="Size in GiB", min_value=1, max_value=65536, initial=10)

    def __init__(self, data: Any, network: Network) -> None:
        super().__init__(data)
        names = network.providers.values_list("name", flat=True)
        self.fields["provider"] = forms.ChoiceField(choices=[(name, name) for name in names])


class AttachForm(forms.Form):
    """The page that leads here has settled one of the two, which is then the only choice."""

    volume = forms.ChoiceField()
    node = forms.ChoiceField()
    device = forms.CharField(
        required=False, max_length=100, help_text="Such as /dev/vdb. Left empty, the next free one."
    )

    def __init__(self, data: Any, volumes: list[Holding], nodes: list[Node]) -> None:
        super().__init__(data)
        self.fields["volume"] = _one_of({str(each.asset.id): each for each in volumes})
        self.fields["node"] = _one_of({str(each.id): each for each in nodes})


class LongSelect(forms.Select):
    """Django's own renders two templates for each option, and there may be thousands."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = ((key, " selected" * (key == value), label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


def _one_of(things: dict[str, Any]) -> forms.Field:
    choices = [(key, each.name) for key, each in things.items()]
    return forms.TypedChoiceField(choices=choices, coerce=things.__getitem__, widget=LongSelect)
