from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from nodes.groups import actions, references
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.models import Network


class WordsField(forms.CharField):
    """A list of words, typed on one line."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        return " ".join(each if references.split(each) == [each] else f'"{each}"' for each in value)

    def clean(self, value: Any) -> list[str]:
        words = references.split(super().clean(value))
        try:
            if words or self.required:
                self.check(words)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return words

    def check(self, words: list[str]) -> None:
        raise NotImplementedError


class GroupsField(WordsField):
    """Names of groups, which need not exist yet."""

    def check(self, words: list[str]) -> None:
        actions.check_names(words)


class ReferencesInput(forms.TextInput):
    def __init__(self, network: Network) -> None:
        super().__init__({"autocomplete": "off", "spellcheck": "false", "class": "mono"})
        self._url = reverse("matches", args=[network.name])

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        live = {
            "hx-get": f"{self._url}?field={name}",
            "hx-trigger": "load, input changed delay:150ms",
            "hx-target": "next .matches",
            "hx-swap": "innerHTML",
            "hx-sync": "this:replace",
        }
        field = super().render(name, value, (attrs or {}) | live, renderer)
        return format_html('{}<div class="matches help" aria-live="polite"></div>', field)


class ReferencesField(WordsField):
    """Cleans to a list of references, each of which matches. It shows the nodes as one types.

    A form sets it in `__init__`: `self.fields["nodes"] = ReferencesField(access.network)`.
    """

    def __init__(self, network: Network, **options: Any) -> None:
        words = "Names, groups, addresses, globs such as web-*, provider:::name, or all."
        options = {"label": "Nodes", "help_text": words, **options}
        super().__init__(widget=ReferencesInput(network), **options)
        self._network = network

    def check(self, words: list[str]) -> None:
        references.match(self._network, words)


class MembersForm(forms.Form):
    """What to put in a group."""

    holds = GroupsField(label="Groups", required=False, help_text="Their nodes count as its own.")

    def __init__(self, data: Any, network: Network) -> None:
        super().__init__(data)
        self.fields["nodes"] = ReferencesField(network, required=False)
        self.order_fields(["name", "nodes"])


class NewGroupForm(MembersForm):
    name = forms.CharField(max_length=100)


class NodeGroupsForm(forms.Form):
    groups = GroupsField(
        required=False, help_text="In order: the last one's settings win. A new name makes a group."
    )


class LayerForm(forms.Form):
    text = forms.CharField(
        label="YAML",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 14, "spellcheck": "false", "autocomplete": "off"}),
        help_text="Write !secret before a secret. One named like a password is secret anyway. "
        "Leave '******' as it is to keep what is stored.",
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Definition", help_text="Nothing changes before you see a preview."
    )


@contextmanager
def showing_refusals(form: forms.Form, field: str | None = None) -> Iterator[None]:
    """Keeps the person at the form, with what they typed."""
    try:
        yield
    except (Refused, Refusal) as refusal:
        form.add_error(field, str(refusal))
