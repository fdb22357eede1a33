"""Nova's rules for a flavor's fields, which hold on every provider."""

import re
import uuid
from typing import Any, Final

from django.core.exceptions import ValidationError

FIXED: Final = ("id", "ram", "vcpus", "disk", "ephemeral", "swap", "rxtx_factor", "is_public")
"""With the name and the provider, what cannot change: nodes were made to it."""
CHANGEABLE: Final = ("description", "properties")
MOST: Final = 2**31 - 1
_ID: Final = re.compile(r"(?! )[a-zA-Z0-9. _-]{1,255}(?<! )")
_KEY: Final = re.compile(r"[a-zA-Z0-9_:. -]{1,255}")


def new_id() -> str:
    return str(uuid.uuid4())


def read_only(field: str) -> str:
    return f"{field} is read only"


def check_name(name: str) -> None:
    if not name.isprintable() or name != name.strip():
        raise ValidationError("A name has printable characters, and no space at either end.")


def check_id(flavor_id: str) -> None:
    if not _ID.fullmatch(flavor_id) or not flavor_id.strip("."):
        raise ValidationError('An id has letters, digits, ".", "_", "-" and inner spaces.')


def check_factor(factor: float) -> None:
    if not 0 < factor <= 3.4e38:
        raise ValidationError("The RX/TX factor is a number above 0.")


def check_description(text: str) -> None:
    if len(text) > 65535 or not _is_text(text):
        raise ValidationError("A description is text of up to 65,535 characters.")


def check_properties(properties: Any) -> None:
    if not isinstance(properties, dict):
        raise ValidationError("Properties are a map of keys to values.")
    for key, value in properties.items():
        if not _KEY.fullmatch(key):
            allowed = '1 to 255 letters, digits, spaces, "_", ":", "." and "-"'
            raise ValidationError(f'The key "{key[:60]}" must have {allowed}.')
        if not isinstance(value, str) or len(value) > 255 or not _is_text(value):
            raise ValidationError(f'The value of "{key}" must be text of up to 255 characters.')


def _is_text(text: str) -> bool:
    return not re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]", text)
