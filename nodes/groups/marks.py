"""Settings with their secrets marked. A secret is `{"!secret": value}`, around one text.

Its value is None while nobody has given one, and MASK on its way to and from a person.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from project.credentials import has_url_with_password
from project.errors import Refused
from project.jobs.masking import MASK

Tree: TypeAlias = dict[str, Any]
Path: TypeAlias = tuple[str | int, ...]

SECRET = "!secret"
PLAIN = "!plain"

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|token|credential|(^|[^a-z])(pass|pwd|pw|psk)"
    r"|(api|private|secret|access|auth|encryption|signing|license)[-_. ]?key)"
    r"s?([-_]?(hash|base|\d+))?$",
    re.I,
)


def is_secret(value: Any) -> bool:
    return isinstance(value, dict) and SECRET in value


def is_map(value: Any) -> bool:
    return isinstance(value, dict) and value.keys().isdisjoint((SECRET, PLAIN))


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def marked(value: Any, path: Path = (), mark: str = "") -> Any:
    """Moves each mark down to the plain values, and marks those that look secret."""
    if isinstance(value, list):
        return [marked(item, (*path, index), mark) for index, item in enumerate(value)]
    if is_map(value):
        return {key: marked(item, (*path, key), mark) for key, item in value.items()}
    if isinstance(value, dict):
        if len(value) > 1:
            raise Refused(f"{dotted(path)}: {SECRET} or {PLAIN} must be the only key of its map.")
        [(mark, inner)] = value.items()
        return marked(inner, path, mark)
    if mark == SECRET:
        return {SECRET: MASK if value in (None, "") else _text(value)}
    return {mark or SECRET: _text(value)} if looks_secret(path, value) else value


def _text(value: Any) -> str:
    """What follows a tag in YAML is text, so nothing else would survive an export."""
    return value if isinstance(value, str) else json.dumps(value)


def looks_secret(path: Path, value: Any) -> bool:
    if value in (None, "") or isinstance(value, bool):
        return False
    names = [step for step in path if isinstance(step, str)]
    if not isinstance(value, str):  # As `max_tokens`, which is a count.
        names = [name for name in names if not name.lower().endswith("tokens")]
    if any(map(_SECRET_NAME.search, names)):
        return True
    text = str(value)
    return "PRIVATE KEY-----" in text or has_url_with_password(text)


def _with_marks(value: Any, change: Callable[[Tree], Any]) -> Any:
    if isinstance(value, list):
        return [_with_marks(item, change) for item in value]
    if is_map(value):
        return {key: _with_marks(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, dict) else value


def hidden(value: Any) -> Any:
    return _with_marks(value, lambda mark: {SECRET: MASK} if is_secret(mark) else mark)


def masked(value: Any) -> Any:
    """Without marks, and with MASK for each secret."""
    return revealed(hidden(value))


def revealed(value: Any) -> Any:
    return _with_marks(value, lambda mark: next(iter(mark.values())))


def secrets_in(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if is_secret(value):
        yield path, value[SECRET]
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from secrets_in(item, (*path, step))


def is_unset(value: Any) -> bool:
    return any(secret is None for _, secret in secrets_in(value))


def restored(new: Any, old: Any, path: Path = (), *, may_lack: bool = False) -> Any:
    """Puts the stored secrets back where `new` has them hidden."""
    if new == {SECRET: MASK}:
        if isinstance(old, dict) and PLAIN in old:
            old = old[PLAIN]
        if is_secret(old):
            return old
        if isinstance(old, dict | list) or (old is None and not may_lack):
            raise Refused(f"{dotted(path)}: no secret is stored there to keep. Type its value.")
        return {SECRET: None if old is None else _text(old)}
    if is_map(new):
        old = old if is_map(old) else {}
        return {
            key: restored(item, old.get(key), (*path, key), may_lack=may_lack)
            for key, item in new.items()
        }
    if isinstance(new, list) and any(secrets_in(new)):
        old = old if isinstance(old, list) else []
        may_lack = may_lack and not any(secrets_in(old))
        return [
            restored(item, before, (*path, index), may_lack=may_lack)
            for index, (item, before) in enumerate(zip(new, _counterparts(new, old), strict=True))
        ]
    return new


def _counterparts(new: list[Any], old: list[Any]) -> list[Any]:
    """Going by position alone would give a secret to the wrong item once a list is reordered."""
    found: list[Any] = [None] * len(new)
    shown = hidden(old)
    for identity in (_name, _looks, _exactly):
        before = _by(identity, shown)
        for key, places in _by(identity, new).items():
            if key and len(places) == len(before.get(key, ())):
                for place, earlier in zip(places, before[key], strict=True):
                    found[place] = old[earlier]
    return found


def _by(identity: Callable[[Any], str], items: list[Any]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, item in enumerate(items):
        places.setdefault(identity(item), []).append(place)
    return places


def _exactly(item: Any) -> str:
    return json.dumps(item, sort_keys=True)


def _looks(item: Any) -> str:
    return _exactly(hidden(item))


def _name(item: Any) -> str:
    return _looks(item["name"]) if is_map(item) and "name" in item else ""


def with_secrets_of(old: Tree, new: Tree) -> Tree:
    """Adds to `new` what holds a secret in `old`, and is not mentioned."""
    kept = dict(new)
    for key, value in old.items():
        if not any(secrets_in(value)):
            continue
        if is_map(value) and is_map(new.get(key, {})):
            kept[key] = with_secrets_of(value, new.get(key, {}))
        else:
            kept.setdefault(key, value)
    return kept
