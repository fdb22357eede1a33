from collections.abc import Mapping
from typing import Any

from django import forms

from nodes.groups import marks, texts
from nodes.groups.forms import GroupsField
from nodes.groups.marks import Tree
from nodes.profiles.launching import MOST_NODES
from nodes.profiles.models import Profile
from nodes.profiles.reports import LISTED
from nodes.profiles.spellings import takes_text
from project.errors import Refused


class ProfileForm(forms.Form):
    name = forms.CharField(max_length=100)
    extends = forms.ChoiceField(required=False, help_text="What is left empty comes from it.")
    provider = forms.ChoiceField(required=False)
    image = forms.CharField(required=False)
    flavor = forms.CharField(required=False)
    groups = GroupsField(required=False)
    more = forms.CharField(
        label="More options",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8, "spellcheck": "false", "autocomplete": "off"}),
        help_text="YAML, with key, user, user_data, networks, subnets, security_groups, zone, "
        "public, instance_profile or tags. Leave '******' as it is to keep a stored secret.",
    )
    version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any] | None, profile: Profile) -> None:
        own = marks.hidden(profile.options)
        usual = {name: own.pop(name) for name in LISTED if own.get(name)}
        initial = {"name": profile.name, "extends": profile.extends, "more": texts.write(own)}
        super().__init__(data, initial=initial | usual | {"version": profile.version})
        self.fields["name"].disabled = bool(profile.name)
        network = profile.network
        others = network.profiles.exclude(name=profile.name).values_list("name", flat=True)
        self._offer("extends", "Nothing", list(others))
        providers = [*network.providers.values_list("name", flat=True), usual.get("provider")]
        self._offer("provider", "Not set here", list(filter(None, dict.fromkeys(providers))))

    def _offer(self, name: str, empty: str, names: list[str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", empty), *zip(names, names, strict=True)]

    @property
    def options(self) -> Tree:
        more = texts.read_layer("More options", self.cleaned_data["more"].encode(), takes_text)
        usual = {name: self.cleaned_data[name] for name in LISTED if self.cleaned_data[name]}
        if twice := sorted(more.keys() & usual.keys()):
            raise Refused(f"{twice[0]} is both in its own field and in the other options.")
        return usual | more


class LaunchForm(forms.Form):
    count = forms.IntegerField(label="How many", min_value=1, max_value=MOST_NODES, initial=1)
    names = forms.CharField(
        label="Names start with", max_length=58, help_text="Each gets the next free number."
    )
    provision = forms.BooleanField(
        required=False, initial=True, label="Bootstrap, seed and provision them"
    )


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Profiles file", help_text="Nothing changes before you see a preview."
    )
