from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django import forms

from stacks.models import Stack

INTERVALS = {
    timedelta(minutes=15): "Every 15 minutes",
    timedelta(hours=1): "Every hour",
    timedelta(days=1): "Every day",
    timedelta(weeks=1): "Every week",
}


class ScaleForm(forms.Form):
    resource = forms.CharField(strip=False)
    size = forms.IntegerField(required=False)


class ScheduleForm(forms.Form):
    def __init__(self, data: Mapping[str, Any] | None, stack: Stack) -> None:
        super().__init__(data)
        now = stack.drift_every  # A command may have set an interval that is not in the list.
        intervals = ({now: f"Every {now}"} if now else {}) | INTERVALS
        self.fields["every"] = forms.TypedChoiceField(
            label="Check by itself",
            choices=[("", "Never"), *((_seconds(k), words) for k, words in intervals.items())],
            initial=now and _seconds(now),
            coerce=lambda seconds: timedelta(seconds=int(seconds)),
            empty_value=None,
            required=False,
        )


def _seconds(interval: timedelta) -> int:
    return int(interval.total_seconds())
