"""The admin site's forms for flavors."""

from collections import Counter
from typing import Any, Final

from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string

from nodes.admin import ProviderField
from nodes.flavors import reading, rules
from nodes.flavors.entries import Entry
from nodes.models import Flavor
from project.documents import limits
from project.documents.diagnostics import Refusal

SPARE_ROWS: Final = 3


class PropertyRows(forms.Widget):
    """Its value is a list of pairs."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        rows = [*(value or ()), *[("", "")] * SPARE_ROWS]
        return render_to_string("flavors/properties.html", {"name": name, "rows": rows})

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]]:
        rows = zip(data.getlist(f"{name}-key"), data.getlist(f"{name}-value"), strict=False)
        return [(key, value) for key, value in rows if key.strip() or value.strip()]

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def id_for_label(self, id_: str) -> str:
        return ""


class PropertiesField(forms.Field):
    widget = PropertyRows

    def prepare_value(self, value: Any) -> Any:
        return sorted(value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> dict[str, str]:
        for key, count in Counter(key.strip() for key, _ in value).items():
            if count > 1:
                raise ValidationError(f'The key "{key}" is there twice.')
        return {key.strip(): text for key, text in value}


class FlavorForm(forms.ModelForm):  # type: ignore[type-arg]
    properties = PropertiesField(
        required=False, help_text="Empty a row to remove it. Saving gives more rows."
    )

    class Meta:
        widgets = {
            "description": forms.Textarea({"rows": 2}),
            "networks": forms.CheckboxSelectMultiple,
        }

    def clean_description(self) -> str:
        return str(self.cleaned_data["description"]).replace("\r\n", "\n")

    def clean(self) -> None:
        super().clean()
        given, stored = self.cleaned_data, self.instance
        wanted = Flavor(
            is_public=given.get("is_public", stored.is_public),
            provider=given.get("provider", stored.provider),
        )
        try:
            wanted.check_access(given.get("networks", ()))
        except ValidationError as error:
            self.add_error("networks", error)
        self._refuse_fixed_fields()

    def _refuse_fixed_fields(self) -> None:
        """The page has no input for them, but a script may send one."""
        for name in ("name", *rules.FIXED):
            column = Flavor.column(name)
            if column not in self.fields and column in self.data:
                field: Any = Flavor._meta.get_field(column)
                if field.formfield().has_changed(getattr(self.instance, column), self.data[column]):
                    self.add_error(None, rules.read_only(name))


class UploadForm(forms.Form):
    file = forms.FileField(help_text="YAML, or the JSON or CSV of openstack flavor list --long.")
    provider = ProviderField(
        required=False,
        empty_label="None: site-wide",
        help_text="They become this provider's own. On OpenStack they are changed there too.",
    )

    def clean_file(self) -> list[Entry]:
        file = self.cleaned_data["file"]
        try:
            return reading.read(file.name, file.read(limits.FILE_BYTES + 1))
        except Refusal as refusal:
            raise ValidationError(list(map(str, refusal.diagnostics))) from None


class ProviderForm(forms.Form):
    provider = ProviderField()

    def __init__(self, data: Any, drivers: list[str]) -> None:
        super().__init__(data)
        field: Any = self.fields["provider"]
        field.queryset = field.queryset.filter(driver__in=drivers)
        if not field.queryset.exists():
            field.help_text = (
                "No network has such a provider. Add one on a network's Providers page."
            )
