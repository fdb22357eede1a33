"""The form between a template and its plan."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from nodes.models import Provider
from nodes.names import Names
from stacks.actions import NAME
from stacks.forms.parameters import ParameterField
from stacks.language.parameters import ParameterGroup
from stacks.language.program import Program
from stacks.language.values import Value, is_secret
from stacks.models import Stack

PREFIX = "parameter-"


class DeployForm(forms.Form):
    name = forms.RegexField(
        rf"\A{NAME.pattern}\Z",
        label="Stack name",
        max_length=128,
        strip=True,
        error_messages={
            "invalid": "Start with a letter. Use letters, digits, hyphens, underscores and dots."
        },
    )
    renames = forms.CharField(
        required=False,
        label="Renamed resources",
        widget=forms.Textarea({"rows": 2, "placeholder": "old_name = new_name"}),
        help_text="One a line. A resource that is only renamed is kept instead of made again.",
    )

    def __init__(
        self,
        data: Mapping[str, Any] | None,
        initial: dict[str, Any],
        program: Program,
        provider: Provider,
        stack: Stack | None,
        earlier: Mapping[str, Value],
    ) -> None:
        super().__init__(data, initial=initial)
        self._program, self._network = program, provider.network
        del self.fields["name" if stack else "renames"]
        names = Names.of(provider)
        # A value that was given as a secret stays one, whatever the new template says.
        before = stack.revision.parameters if stack and stack.revision else {}
        self._parameters = {
            name: ParameterField(
                each, earlier.get(name), each.secret or is_secret(before.get(name)), names
            )
            for name, each in program.parameters.items()
        }
        self.fields |= {PREFIX + name: field for name, field in self._parameters.items()}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self._network.stacks.live().filter(name=name).exists():
            raise forms.ValidationError(
                "A stack has this name. Choose another, or update that one."
            )
        return name

    def clean_renames(self) -> list[tuple[str, str]]:
        pairs = []
        for line in filter(str.strip, self.cleaned_data["renames"].splitlines()):
            old, _, new = map(str.strip, line.partition("="))
            if not (old and new):
                raise forms.ValidationError('Write each line as "old_name = new_name".')
            pairs.append((old, new))
        return pairs

    def given(self) -> dict[str, Value]:
        values = {name: self.cleaned_data[PREFIX + name] for name in self._parameters}
        return {name: value for name, value in values.items() if value is not None}

    def change_provider(self) -> None:
        """Keeps what was typed, unjudged, but for the other provider's images, flavors and keys."""
        self.data = {key: self.data[key] for key in self.data} | {
            PREFIX + name: field.initial
            for name, field in self._parameters.items()
            if field.parameter.names
        }
        self.errors.clear()

    def ask_again_for_secrets(self) -> None:
        """A page never holds a secret, and a blank one would quietly mean the old value."""
        for name, field in self._parameters.items():
            if field.secret and self.data.get(PREFIX + name):
                field.required = True
                self[PREFIX + name].help_text = "Type it again: a secret is never sent back."

    def groups(self) -> Iterator[tuple[ParameterGroup, list[forms.BoundField]]]:
        left = dict.fromkeys(self._parameters)
        groups = self._program.parameter_groups
        rest = ParameterGroup("Other parameters" if groups else "Parameters", "", tuple(left))
        for group in (*groups, rest):
            names = [name for name in dict.fromkeys(group.parameters) if name in left]
            left = {name: None for name in left if name not in names}
            if names:
                yield group, [self[PREFIX + name] for name in names]
