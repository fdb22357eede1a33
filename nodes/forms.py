from collections.abc import Mapping
from typing import Any

from django import forms

from nodes import providers
from nodes.actions import use_instead
from nodes.models import Alias, Provider
from nodes.providers import is_secret
from nodes.ssh.keys import check_public
from project.networks.access import Access
from project.networks.models import Network


class ProviderForm(forms.Form):
    """A name, and a field for each of the driver's settings. It fills in the provider."""

    name = forms.SlugField(max_length=50, help_text="Letters, digits, hyphens and underscores.")

    def __init__(self, data: Mapping[str, Any] | None, access: Access, provider: Provider) -> None:
        super().__init__(data, initial={"name": provider.name})
        self._access, self._provider = access, provider
        self._settings = providers.described_to(access, provider.driver)
        for name, schema in self._settings.items():
            field = self.fields[f"setting-{name}"] = _field_for(schema)
            field.required = schema["required"] and name not in provider.settings
            field.initial = provider.settings.get(name, field.initial)
            if is_secret(schema) and name in provider.settings:
                field.help_text = f"{field.help_text} One is stored. Leave this blank to keep it."
                forget = forms.BooleanField(required=False, label="Remove the stored one")
                self.fields[f"forget-{name}"] = forget

    @property
    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field not in self.for_reaching_nodes]

    @property
    def for_reaching_nodes(self) -> list[forms.BoundField]:
        return [f for f in self if f.name.partition("-")[2] in providers.FOR_REACHING_NODES]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if fault := providers.fault_of_name(self._provider, name):
            raise forms.ValidationError(fault)
        return name

    def save(self) -> bool:
        """False if anything is wrong, which the form then shows."""
        if not self.is_valid():
            return False
        provider, given, settings = self._provider, self.cleaned_data, {}
        for name, schema in self._settings.items():
            if (value := given[f"setting-{name}"]) not in (None, ""):
                settings[name] = value.replace("\r\n", "\n") if isinstance(value, str) else value
            elif is_secret(schema) and name in provider.settings and not given[f"forget-{name}"]:
                settings[name] = provider.settings[name]
        before, provider.name = provider.name, given["name"]
        try:
            providers.save(self._access, provider, settings)
        except providers.BadSettings as error:
            provider.name = before
            for name, message in error.faults:
                self.add_error(f"setting-{name}" if name in self._settings else None, message)
        return not self.errors


class SecretArea(forms.Textarea):
    """Never holds a value, as a password field never does."""

    def format_value(self, value: Any) -> None:
        return None


def _field_for(schema: dict[str, Any]) -> forms.Field:
    options = {
        "label": schema["label"],
        "help_text": schema.get("description", ""),
        "initial": schema.get("default"),
    }
    if schema.get("lines"):
        area = SecretArea if is_secret(schema) else forms.Textarea
        return forms.CharField(widget=area({"rows": 6}), **options)
    if is_secret(schema):
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        return forms.CharField(widget=widget, strip=False, **options)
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
