"""The forms that start batches."""

from typing import Any

from django import forms

from nodes.batches.actions import refusing_bad_values
from nodes.batches.pace import MOST_AT_ONCE, MOST_SECONDS, Pace
from project.errors import Refused


class PaceForm(forms.Form):
    """Once it is valid, it has a `pace`."""

    at_once = forms.IntegerField(
        label="Nodes at once",
        required=False,
        min_value=1,
        max_value=MOST_AT_ONCE,
        help_text="Empty: in parallel. 1: one by one. More: rolling.",
    )
    failure_limit = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="No further node is begun once so many have failed. Empty: it goes on.",
    )
    timeout = forms.IntegerField(
        label="Time-out (seconds)",
        required=False,
        min_value=1,
        max_value=MOST_SECONDS,
        help_text="For each node. Empty: ten minutes for a command, and an hour for other work.",
    )

    def clean(self) -> dict[str, Any]:
        given = {name: self.cleaned_data.get(name) for name in Pace.model_fields}
        try:
            with refusing_bad_values():
                self.pace = Pace(**given)
        except Refused as refusal:
            self.add_error("failure_limit", str(refusal))
        return self.cleaned_data
