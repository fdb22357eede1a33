"""A form field for each of a template's parameters."""

import json
import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from nodes.forms import SecretArea
from nodes.names import Names
from stacks.language.parameters import Parameter
from stacks.language.values import Value

# A one-line input would drop the line ends of these.
_LONG = re.compile(r"cert|pem|private_?key|script|user_?data", re.IGNORECASE)
_SHAPE_HINTS = {"list": "Separate the items with commas.", "json": "Written as JSON."}


class Suggesting(forms.TextInput):
    def __init__(self, choices: Mapping[str, str]) -> None:
        super().__init__({"autocomplete": "off"})
        self._choices = choices

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        key = f"{name}-choices"
        box = super().render(name, value, {**attrs, "list": key}, renderer)
        options = format_html_join("", '<option value="{}">{}</option>', self._choices.items())
        return format_html('{}<datalist id="{}">{}</datalist>', box, key, options)


class ParameterField(forms.CharField):
    """Cleans to the value to give the template, or to None for its default."""

    def __init__(self, parameter: Parameter, earlier: Value, secret: bool, names: Names) -> None:
        self.parameter, self.secret, self._earlier = parameter, secret, earlier
        self._start = parameter.default if earlier is None else earlier
        text = "" if secret else self._as_text(self._start)
        super().__init__(
            label=parameter.label,
            required=self._start is None,
            initial=text,
            strip=False,
            widget=self._widget(text, names),
            help_text="\n".join(filter(None, (parameter.description.strip(), self._hints()))),
        )

    def clean(self, value: Any) -> Value:
        text = super().clean(value).replace("\r\n", "\n")
        typed = text if text or self.parameter.shape in ("string", "list") else None
        given = self._earlier if text == self.initial else typed
        effective = self.parameter.default if given is None else given
        if effective is None:
            raise forms.ValidationError(self.error_messages["required"])
        try:
            self.parameter.parse(effective)
        except ValueError as fault:
            raise forms.ValidationError(str(fault)) from None
        return given

    def _as_text(self, value: Value) -> str:
        if value is None or isinstance(value, str):
            return (value or "").replace("\r\n", "\n")
        if isinstance(value, list) and self.parameter.shape == "list":
            return ",".join(map(str, value))
        return json.dumps(value, ensure_ascii=False, indent=2)

    def _widget(self, text: str, names: Names) -> forms.Widget:
        parameter = self.parameter
        is_long = parameter.shape == "json" or "\n" in text or _LONG.search(parameter.name)
        if self.secret:
            attributes = {"autocomplete": "new-password"}
            return SecretArea({"rows": 3}) if is_long else forms.PasswordInput(attributes)
        choices = self._choices(names)
        if not choices:
            return forms.Textarea({"rows": 4}) if is_long else forms.TextInput()
        if parameter.names and names.accepts_any and not parameter.choices:
            return Suggesting(choices)
        if text not in choices and (self._start is not None or len(choices) > 1):
            first = self._label(text, names) if self._start is not None else "Choose…"
            choices = {text: first} | choices
        return forms.Select(choices=list(choices.items()))

    def _choices(self, names: Names) -> dict[str, str]:
        parameter = self.parameter
        if parameter.shape in ("list", "json"):
            return {}
        if parameter.choices:
            values = list(map(self._as_text, parameter.choices))
        elif parameter.shape == "boolean":
            values = ["true", "false"]
        else:
            values = list(names.offers[parameter.names]) if parameter.names else []
        return {value: self._label(value, names) for value in values}

    def _label(self, value: str, names: Names) -> str:
        what = self.parameter.names
        if not (value and what):
            return value or "(empty)"
        used = names.find(what, value)
        if used is None:
            return f"{value} (not on this provider)"
        if value not in (used.name, used.id):
            return f"{value} (here: {used.name})"
        about = names.offers[what].get(value)
        return f"{value} ({about})" if about else value

    def _hints(self) -> str:
        parameter = self.parameter
        hints = [_SHAPE_HINTS.get(parameter.shape, "")]
        if self.secret or not parameter.choices:
            hints += [each.description or f"It {each.demand}." for each in parameter.constraints]
        if parameter.immutable:
            hints.append("It cannot change once it is deployed.")
        if self.secret and self._start is not None:
            kept = "the default" if self._earlier is None else "its value"
            hints.append(f"It is secret. Leave it blank to keep {kept}.")
        return " ".join(filter(None, hints))
