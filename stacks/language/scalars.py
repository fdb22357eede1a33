"""Conversions between text, numbers and booleans."""

import json
import math

from stacks.language.values import Value


def to_number(value: Value) -> int | float:
    """Raises ValueError, whose text does not hold the value."""
    number = value
    if isinstance(value, str):
        for convert in (int, float):
            try:
                number = convert(value)
                break
            except ValueError:
                continue
    if isinstance(number, int) or (isinstance(number, float) and math.isfinite(number)):
        return number
    raise ValueError("must be a number")


def aws_text(value: Value) -> Value:
    """CloudFormation holds every scalar as text."""
    return json.dumps(value) if isinstance(value, bool | int | float) else value
