from collections.abc import Mapping
from typing import Any

from django import forms

from nodes.batches.forms import PaceForm
from nodes.forms import SecretArea
from nodes.groups.forms import GroupsField, ReferencesField, WordsField
from nodes.models import Provider
from nodes.names import Names
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe
from nodes.provisioning.models import Stage
from nodes.provisioning.remotes import Remote
from project.networks.access import Access

CODE = {"class": "mono", "spellcheck": "false", "rows": 6}


class NamesField(WordsField):
    def check(self, words: list[str]) -> None:
        """The provider has the last word."""


class NodeForm(forms.Form):
    """A field with `offers` suggests them. It takes other names too, which may be newer."""

    name = forms.CharField(max_length=63)
    flavor = forms.CharField(initial=Recipe.model_fields["flavor"].default)
    image = forms.CharField(required=False, help_text="Not needed if the provider has only one.")
    region = forms.CharField(required=False, help_text="For another, choose another provider.")
    user = forms.CharField(required=False, help_text="A login with sudo, beside the image's own.")
    groups = GroupsField(required=False, help_text="It also joins the group server.")
    provision = forms.BooleanField(
        required=False, initial=True, label="Bootstrap, seed and provision it"
    )
    key = forms.CharField(required=False, initial="default")
    networks = NamesField(required=False, label="Virtual networks")
    security_groups = NamesField(required=False)
    user_data = forms.CharField(required=False, strip=False, widget=forms.Textarea(CODE))

    def __init__(self, data: Mapping[str, Any] | None, provider: Provider) -> None:
        super().__init__(data, initial={"region": provider.region})
        offers = Names.of(provider).offers
        self.offers = {what: list(offers[what].items()) for what in ("flavor", "image", "key")}
        for name in self.offers:
            self.fields[name].widget.attrs |= {"list": f"{name}-offers", "autocomplete": "off"}
        if len(offers["image"]) == 1:
            self.initial = {**self.initial, "image": next(iter(offers["image"]))}
        fields = list(self)
        self.usual, self.rare = fields[:7], fields[7:]

    @property
    def recipe(self) -> Recipe:
        given = {
            name: self.cleaned_data[name] for name in Recipe.model_fields.keys() & self.cleaned_data
        }
        return Recipe(**given | {"user_data": given["user_data"].replace("\r\n", "\n")})


class ProvisionForm(PaceForm):
    stages = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Provision, and initialise new nodes first"),
            ("seed provision", "Seed afresh, then provision"),
            ("bootstrap seed provision", "All three stages"),
            *((stage.value, f"{stage.label} alone") for stage in Stage),
        ],
    )
    dry_run = forms.BooleanField(required=False, label="Dry run: change nothing")
    from_start = forms.BooleanField(required=False, label="Repeat what a failed stage had done")

    def __init__(self, data: Mapping[str, Any] | None, access: Access, nodes: str) -> None:
        super().__init__(data, initial={"nodes": nodes})
        self.fields["nodes"] = ReferencesField(access.network)
        self.order_fields(["nodes", *Provision.model_fields])

    @property
    def errand(self) -> Provision:
        given = {name: self.cleaned_data[name] for name in Provision.model_fields}
        return Provision(**given | {"stages": given["stages"].split()})


class ScriptForm(forms.Form):
    text = forms.CharField(
        label="Bootstrap script",
        required=False,
        strip=False,
        widget=forms.Textarea(CODE),
        help_text="It runs as root, before a node is seeded. Keep secrets in settings: an export "
        "holds this script.",
    )


class RunListForm(forms.Form):
    group = forms.CharField(max_length=100, help_text="Every added node is in server.")
    paths = forms.CharField(
        label="Files",
        required=False,
        widget=forms.Textarea(CODE),
        help_text="Paths in the project, one a line, in order. .yaml, .yml and .ansible are "
        "playbooks, .pp are manifests, and the rest are scripts. With none, the list is removed.",
    )

    def clean_paths(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["paths"].splitlines() if line.strip()]


class SourceForm(forms.Form):
    name = forms.CharField(label="Package name", help_text="As packages.yaml lists it.")
    archive = forms.FileField(
        label="Upload",
        required=False,
        help_text="A zip or tar file, or a single file. It takes the place of all that is stored.",
    )
    git = forms.CharField(
        label="Or a git repository",
        required=False,
        max_length=500,
        help_text="https://HOST/PATH or git@HOST:PATH.",
    )
    revision = forms.CharField(
        required=False, max_length=255, help_text="A branch, a tag or a commit. Empty: HEAD."
    )
    secret = forms.CharField(
        label="Token or private key",
        required=False,
        widget=SecretArea(CODE | {"rows": 2}),
        help_text="No node gets it. Empty keeps the stored one, unless the address changes.",
    )
    host_key = forms.CharField(required=False, help_text="For SSH: a line as in known_hosts.")
    allow_host = forms.BooleanField(required=False, label="It may be on Stackyard's own host")

    def __init__(
        self, data: Any, files: Any, access: Access, name: str, initial: dict[str, Any]
    ) -> None:
        super().__init__(data, files, initial=initial)
        if name:
            del self.fields["name"]
        if not (access.is_site_admin or initial.get("allow_host")):
            del self.fields["allow_host"]

    def clean(self) -> None:
        archive, git = self.cleaned_data.get("archive"), self.cleaned_data.get("git")
        if not self.errors and (
            not (archive or git) or (archive and git and "git" in self.changed_data)
        ):
            raise forms.ValidationError("Give either a file or a repository.")

    @property
    def remote(self) -> Remote:
        given = {name: each for name, each in self.cleaned_data.items() if each}
        return Remote(**{name: given[name] for name in given.keys() & Remote.model_fields.keys()})
