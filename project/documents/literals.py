"""Python's literals, in which Ansible and the OpenStack client write values."""

import ast
import json
from typing import Any


def python_literal(text: str, otherwise: Any) -> Any:
    """Only what JSON in UTF-8 can hold."""
    try:
        value = ast.literal_eval(text)
        return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        return otherwise
