from collections.abc import Mapping
from typing import Any

from django import forms

from nodes.forms import SecretArea
from nodes.machines import actions, store
from nodes.machines.entries import MOST_CHARACTERS, SignIn
from nodes.machines.importing import Import
from nodes.machines.logins import BadField
from nodes.machines.models import Login
from nodes.models import Node
from project.documents.diagnostics import Refusal
from project.documents.document import decode
from project.networks.access import Access


def _area(label: str, words: str, most: int = 32_000, widget: type = forms.Textarea) -> forms.Field:
    area = widget({"rows": 3, "spellcheck": "false"})
    return forms.CharField(
        label=label, help_text=words, required=False, max_length=most, widget=area
    )


def _passphrase(label: str, words: str = "") -> forms.Field:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(
        label=label, help_text=words, required=False, strip=False, max_length=1000, widget=widget
    )


class SignInForm(forms.Form):
    RARE = ("certificate", "jump", "jump_private_key", "jump_passphrase", "known_hosts")

    user = forms.CharField(required=False, max_length=100)
    port = forms.IntegerField(initial=22, min_value=1, max_value=65535)
    key = forms.ChoiceField(label="Key pair", required=False)
    private_key = _area(
        "Private key", "It is stored encrypted, and never shown.", widget=SecretArea
    )
    passphrase = _passphrase("Passphrase", "It unlocks the key once, and is not stored.")
    sudo = forms.BooleanField(label="Become root with sudo", required=False, initial=True)
    certificate = _area("Certificate", "The key's -cert.pub file, if the machine asks for one.")
    jump = forms.CharField(label="Jump host", required=False, help_text="user@address:port")
    jump_private_key = _area("Key for the jump host", "If it is another.", widget=SecretArea)
    jump_passphrase = _passphrase("Passphrase of that key")
    known_hosts = _area(
        "known_hosts", "A host key that is not here is pinned at first contact.", MOST_CHARACTERS
    )

    def __init__(self, data: Mapping[str, Any] | None, access: Access, **options: Any) -> None:
        super().__init__(data, **options)
        self.access = access
        pairs = [each.name for each in access.network.key_pairs.for_people() if each.private_key]
        choices = [("", "The private key below"), *zip(pairs, pairs, strict=True)]
        self.fields["key"] = forms.ChoiceField(label="Key pair", required=False, choices=choices)

    @property
    def usual(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in self.RARE]

    @property
    def rare(self) -> list[forms.BoundField]:
        return [self[name] for name in self.RARE]

    @property
    def sign_in(self) -> SignIn:
        return SignIn(**{name: self.cleaned_data[name] for name in SignIn.model_fields})


class LoginForm(SignInForm):
    """For one node that no stack made, such as one that was discovered."""

    address = forms.CharField(max_length=255)
    field_order = ["address"]

    def __init__(self, data: Mapping[str, Any] | None, access: Access, node: Node) -> None:
        self._node = node
        initial = {"address": node.public_address or node.address, "user": node.user}
        if login := Login.objects.filter(pk=node.id).first():
            initial = login.as_typed
        super().__init__(data, access, initial=initial)
        self.fields["user"].required = True
        if login:
            self.fields["private_key"].help_text = "One is stored. Leave this blank to keep it."

    def save(self) -> bool:
        """False if anything is wrong, which the form then shows."""
        if self.is_valid():
            try:
                address = self.cleaned_data["address"]
                actions.set_login(self.access, self._node, self.sign_in, address)
            except BadField as error:
                self.add_error(error.field, str(error))
        return self.is_valid()


class SourceForm(forms.Form):
    """The first step of an import."""

    source = forms.CharField(
        label="Machines",
        required=False,
        strip=False,
        help_text='A machine a line, such as "web1 admin@10.0.0.5:22". Or an OpenSSH config, or an '
        "Ansible inventory.",
        widget=forms.Textarea({"rows": 10, "spellcheck": "false"}),
    )
    file = forms.FileField(label="Or a file", required=False)
    format = forms.ChoiceField(
        choices={
            "auto": "Tell by the text",
            "list": "A list",
            "ssh-config": "OpenSSH config",
            "ini": "Ansible inventory, INI",
            "yaml": "Ansible inventory, YAML",
        }
    )

    def __init__(self, data: Mapping[str, Any] | None, files: Any, access: Access) -> None:
        super().__init__(data, files)
        names = access.network.providers.filter(driver=store.DRIVER).values_list("name", "name")
        if len(names) > 1:
            self.fields["provider"] = forms.ChoiceField(choices=names)

    def clean(self) -> None:
        if file := self.cleaned_data.pop("file", None):
            if self.cleaned_data.get("source", "").strip():
                raise forms.ValidationError("Give a text or a file, not both.")
            try:
                self.cleaned_data["source"] = decode(file.name, file.read(4 * MOST_CHARACTERS + 8))
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from None


class ImportForm(SignInForm):
    """The second step, below the preview."""

    groups = forms.CharField(required=False, help_text="For them all to join, beside server.")
    leasable = forms.BooleanField(label="Stacks may lease them", required=False)

    def __init__(self, data: Mapping[str, Any] | None, access: Access) -> None:
        super().__init__(data, access)
        self.fields["user"].help_text = "For those that name none. Likewise the port."

    def asked(self, source: Mapping[str, Any]) -> Import:
        groups = self.cleaned_data["groups"].replace(",", " ").split()
        return Import(**self.cleaned_data | {"groups": groups}, **source)
