from collections.abc import Mapping
from typing import Any

from django import forms
from pydantic import ValidationError

from nodes.actions import use_instead
from nodes.drivers import driver_class
from nodes.models import Alias, Provider
from nodes.ssh.keys import check_public
from project.networks.access import Access
from project.networks.models import Network


class ProviderForm(forms.Form):
    """A name, and a field for each of the driver's settings. It fills in the provider."""

    name = forms.SlugField(max_length=50, help_text="Letters, digits, hyphens and underscores.")

    def __init__(self, data: Mapping[str, Any] | None, provider: Provider) -> None:
        super().__init__(data, initial={"name": provider.name})
        self._provider = provider
        self._model = driver_class(provider.driver).settings_class
        schema = self._model.model_json_schema()
        self._settings = {f"setting-{name}": name for name in schema["properties"]}
        for key, name in self._settings.items():
            field = self.fields[key] = _field_for(schema["properties"][name])
            field.required = name in schema.get("required", ()) and name not in provider.settings
            field.initial = provider.settings.get(name, field.initial)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self._provider.network.providers.filter(name=name).exclude(id=self._provider.id):
            raise forms.ValidationError("This network already has a provider of that name.")
        return name

    def clean(self) -> None:
        if self.errors:
            return
        settings = {}
        for key, name in self._settings.items():
            is_secret = isinstance(self.fields[key].widget, forms.PasswordInput)
            if (value := self.cleaned_data[key]) not in (None, ""):
                settings[name] = value
            elif is_secret and name in self._provider.settings:
                settings[name] = self._provider.settings[name]
        try:
            self._model.model_validate(settings)
        except ValidationError as error:
            for fault in error.errors():
                setting, *inside = fault["loc"] or ("",)
                where = f"At {'.'.join(map(str, inside))}: " if inside else ""
                message = where + fault["msg"].removeprefix("Value error, ")
                self.add_error(f"setting-{setting}" if setting else None, message)
        else:
            self._provider.name, self._provider.settings = self.cleaned_data["name"], settings


def _field_for(schema: dict[str, Any]) -> forms.Field:
    schema = schema.get("anyOf", [{}])[0] | schema  # An optional setting is "this or null".
    options = {
        "label": schema.get("title", "").capitalize() or None,
        "help_text": schema.get("description", ""),
        "initial": schema.get("default"),
    }
    if schema.get("format") == "password":
        options["help_text"] += " It is never shown. Leave it blank to keep it."
        return forms.CharField(widget=forms.PasswordInput({"autocomplete": "off"}), **options)
    if "enum" in schema:
        return forms.ChoiceField(choices=[(each, each) for each in schema["enum"]], **options)
    simple: dict[str, type[forms.Field]] = {
        "boolean": forms.BooleanField,
        "integer": forms.IntegerField,
        "number": forms.FloatField,
        "string": forms.CharField,
    }
    if schema.get("type") in simple:
        return simple[schema["type"]](**options)
    return forms.JSONField(widget=forms.Textarea({"rows": 4}), **options)


class AliasForm(forms.Form):
    what = forms.ChoiceField(choices=Alias.What.choices, label="Kind")
    pattern = forms.CharField(max_length=255, label="Name")
    target = forms.CharField(max_length=255, label="Means")

    def save(self, access: Access, provider: Provider) -> None:
        alias = self.cleaned_data
        use_instead(access, provider, alias["what"], alias["pattern"], alias["target"])


class PublicKeyForm(forms.Form):
    name = forms.CharField(max_length=255, help_text="What templates and forms call it.")
    public_key = forms.CharField(
        max_length=16_000,
        widget=forms.Textarea({"rows": 3, "placeholder": "ssh-ed25519 AAAA…"}),
    )

    def __init__(self, data: Mapping[str, Any] | None, network: Network) -> None:
        super().__init__(data)
        self._network = network

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self._network.key_pairs.filter(name=name, is_management=False).exists():
            raise forms.ValidationError("This network already has a key of that name.")
        return name

    def clean_public_key(self) -> str:
        try:
            return check_public(self.cleaned_data["public_key"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def full_clean(self) -> None:
        super().full_clean()
        if self.has_error("public_key"):  # It may be a private key, so it is not sent back.
            self.data = {"name": self.data.get("name")}
