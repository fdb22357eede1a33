"""The part of Salt's own Jinja that needs no minion: its filters, and `salt['pillar.get']`."""

import base64
import json
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Final

import yaml
from jinja2 import TemplateRuntimeError

from nodes.states.reading.meter import defined
from project.documents.diagnostics import Refusal
from project.documents.document import Document


def traverse(tree: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    for step in str(key).split(delimiter):
        if isinstance(tree, dict) and step in tree:
            tree = tree[step]
        elif isinstance(tree, list) and step.isdecimal() and int(step) < len(tree):
            tree = tree[int(step)]
        else:
            return default
    return tree


def functions(pillar: dict[str, Any]) -> dict[str, Any]:
    def get(key: Any, default: Any = "", delimiter: str = ":") -> Any:
        return traverse(pillar, key, default, delimiter)

    return {"pillar.get": get, "pillar": SimpleNamespace(get=get)}


def _json(value: Any, sort_keys: bool = True) -> str:
    text = json.dumps(defined(value), sort_keys=sort_keys, ensure_ascii=False)
    # YAML, which reads this next, refuses or folds some characters that JSON leaves as they are.
    return text if text.isprintable() else "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    return character if character.isprintable() else f"\\U{ord(character):08x}"


def _yaml(value: Any, flow_style: bool = True) -> str:
    if flow_style or not isinstance(value, dict | list):
        return _json(value, sort_keys=False)
    plain = json.loads(json.dumps(defined(value)))
    return yaml.dump(plain, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False).strip()


def _load(text: Any) -> Any:
    try:
        return Document("", str(text).encode()).data
    except Refusal as refusal:
        raise TemplateRuntimeError(refusal.diagnostics[0].message) from None


def _to_bool(value: Any) -> bool:
    if isinstance(value, str):
        return value.lower() in ("yes", "1", "true")
    return value > 0 if isinstance(value, int) else bool(value)


FILTERS: Final[dict[str, Callable[..., Any]]] = {
    "base64_decode": lambda text: base64.b64decode(str(text)).decode(),
    "base64_encode": lambda text: base64.b64encode(str(text).encode()).decode(),
    "json": _json,
    "load_json": _load,
    "load_yaml": _load,
    "quote": lambda text: "'" + str(text).replace("'", "'\"'\"'") + "'",
    "sequence": lambda value: value if isinstance(value, list | tuple | dict) else [value],
    "to_bool": _to_bool,
    "tojson": _json,
    "traverse": traverse,
    "yaml": _yaml,
    "yaml_dquote": lambda text: _json(str(text)),
    "yaml_encode": _yaml,
    "yaml_squote": lambda text: "'" + str(text).replace("'", "''") + "'",
}
