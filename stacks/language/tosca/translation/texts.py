"""concat, join and token."""

from collections.abc import Callable
from typing import Any, Final

from project.documents.diagnostics import Refusal
from project.documents.document import Place
from stacks.language.tosca.translation.sheet import Call
from stacks.language.values import UNKNOWN, is_known


def _concat(parts: list[Any], place: Place, now: bool) -> Any:
    if not parts and place.path[-1] == "concat":
        raise Refusal(place.error("concat takes a list of texts."))
    if any(type(each) in (list, dict) for each in parts):
        raise Refusal(place.unsupported("concat joins texts, and one of these is a list or a map."))
    if now:
        return "".join(map(_as_text, parts)) if is_known(parts) else UNKNOWN
    params = {
        f"$s{n}": each if type(each) is int else _as_text(each) for n, each in enumerate(parts)
    }
    return Call(str_replace={"template": "".join(params), "params": params})


def _join(arguments: list[Any], place: Place, now: bool) -> Any:
    items, delimiter = [*arguments, "", ""][:2]
    if len(arguments) > 2 or not (type(items) in (list, Call) or items in (None, UNKNOWN)):
        raise Refusal(place.error("join takes a list, and may take a delimiter."))
    if type(items) is list:
        return _concat([each for item in items for each in (delimiter, item)][1:], place, now)
    return Call(list_join=[delimiter, items]) if type(items) is Call else items


def _token(arguments: list[Any], place: Place, now: bool) -> Any:
    text, separators, index = [*arguments, "", "", ""][:3]
    if len(arguments) != 3 or type(separators) is not str or not separators:
        raise Refusal(place.error("token takes a text, the separating characters and an index."))
    if text in (None, UNKNOWN) or index is UNKNOWN:
        return text and UNKNOWN
    first, others = separators[0], separators[1:]
    if type(text) is Call or type(index) is Call:
        if others:
            text = Call(str_replace={"template": text, "params": dict.fromkeys(others, first)})
        return Call(str_split=[first, text, index])
    tokens = _as_text(text).translate(dict.fromkeys(map(ord, others), first)).split(first)
    if not str(index).isdecimal() or len(str(index)) > 9 or int(index) >= len(tokens):
        raise Refusal(place.error(f"token needs an index from 0 to {len(tokens) - 1}."))
    return tokens[int(index)]


def differs_in_hot(value: Any) -> bool:
    """HOT writes a boolean as True, and joins nothing but texts."""
    if type(value) is list:
        return any(type(each) is not str for each in value)
    return type(value) is bool


def _as_text(value: Any) -> Any:
    if type(value) is Call or value is UNKNOWN:
        return value
    return str(value).lower() if type(value) is bool else "" if value is None else str(value)


FUNCTIONS: Final[dict[str, Callable[[list[Any], Place, bool], Any]]] = {
    "concat": _concat,
    "join": _join,
    "token": _token,
}
