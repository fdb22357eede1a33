from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.contrib.auth.models import User
from django.core.validators import RegexValidator

from project.networks import invitations, tokens
from project.networks.models import Role


def _role() -> forms.Field:
    return forms.TypedChoiceField(choices=Role.choices, coerce=lambda number: Role(int(number)))


def _days(initial: int, most: int) -> forms.Field:
    return forms.IntegerField(
        label="Days until it expires", initial=initial, min_value=1, max_value=most
    )


def _day(label: str) -> forms.Field:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150, help_text="Of someone who has an account.")
    role = _role()


class InvitationForm(forms.Form):
    note = forms.CharField(
        label="Who it is for",
        max_length=100,
        required=False,
        help_text="A note that only admins see.",
    )
    role = _role()
    days = _days(invitations.DAYS, invitations.MOST_DAYS)


class Username(UsernameField):
    """In one alphabet, so that nobody passes for another with a letter that looks the same."""

    default_validators = [
        RegexValidator(
            r"\A[A-Za-z0-9][A-Za-z0-9@.+_-]*\Z",
            "Use A to Z, digits and @ . + - _, and start with a letter or a digit.",
        )
    ]


class AccountForm(UserCreationForm[User]):
    username = Username(max_length=150)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as a pipeline.")
    days = _days(tokens.DAYS, tokens.MOST_DAYS)


class AuditFilter(forms.Form):
    actor = forms.CharField(label="Who", required=False, max_length=150)
    action = forms.CharField(label="Action starts with", required=False, max_length=50)
    text = forms.CharField(label="Target or detail", required=False, max_length=255)
    since = _day("From")
    until = _day("To")

    def clean_until(self) -> Any:
        since, until = self.cleaned_data.get("since"), self.cleaned_data["until"]
        if since and until and until < since:
            raise forms.ValidationError("This is before the first day.")
        return until
