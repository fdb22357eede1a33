"""Functions that make or split text."""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any, Final
from urllib.parse import quote, urlencode, urlunsplit

from stacks.language.expressions import Misuse
from stacks.language.functions.forms import expect, keyed, listed, whole_number
from stacks.language.limits import PastLimit, check_size
from stacks.language.scalars import aws_text
from stacks.language.values import Value, kind_of, shown

_URL_TEXTS: Final = ("scheme", "username", "password", "host", "path", "fragment")
_MOST_SEARCHING: Final = 500_000_000
_MOST_STEPS: Final = 3_000_000
_SPLIT_FORM: Final = listed("delimiter", "text", more=True)


def strict_item(item: Value) -> str:
    if item is None or isinstance(item, str):
        return item or ""
    raise Misuse(f"cannot put {kind_of(item)} into text")


def aws_item(item: Value) -> str:
    return strict_item(aws_text(item))


def json_item(item: Value) -> str:
    return json.dumps(item, sort_keys=True) if isinstance(item, dict | list) else strict_item(item)


def join_several(arguments: list[Value]) -> str:
    """In this form, Heat skips whatever is empty or false in the place of a list."""
    delimiter, *lists = arguments
    return join([delimiter, *filter(None, lists)], json_item)


def join(arguments: list[Value], item: Callable[[Value], str]) -> str:
    delimiter, *lists = arguments
    texts = [
        item(each)
        for items in lists
        if items is not None
        for each in expect(items, list, "what to join")
    ]
    check_size(characters=len(expect(delimiter, str, "its delimiter")) * (len(texts) - 1))
    return str(delimiter.join(texts))


def split(arguments: Value, *, passes_null: bool = False) -> Value:
    _SPLIT_FORM(arguments)
    delimiter, text, *index = arguments
    if text is None and passes_null:
        return None
    if delimiter is not None and not expect(delimiter, str, "its delimiter"):
        raise Misuse("needs a delimiter that is not empty")
    parts = expect(text, str, "what to split").split(delimiter)
    if not index:
        return parts
    if not -len(parts) <= (number := whole_number(index[0], "its index")) < len(parts):
        raise Misuse("has an index past the end", f"it must be from 0 to {len(parts) - 1}")
    return parts[number]


def split_as_text(arguments: list[Value]) -> Value:
    return split([aws_text(each) for each in arguments])


def replace(
    arguments: Value, *, as_json: bool = False, all_used: bool = False, none_empty: bool = False
) -> str:
    """Longer keys go first, and what was put in is not searched again."""
    if isinstance(arguments, list):
        arguments = {"params": arguments[0], "template": arguments[1]}
    template = expect(arguments.get("template"), str, "its template")
    values = expect(arguments.get("params"), dict, "its params")
    keys = sorted(values, key=lambda key: (-len(key), key))
    texts = {key: _replacement(key, values[key], as_json, none_empty) for key in keys}
    pieces, unused = _cut(template, keys)
    if all_used and unused:
        raise Misuse("has params that are not in its template", ", ".join(unused))
    pieces[1::2] = [texts[key] for key in pieces[1::2]]
    check_size(characters=sum(map(len, pieces)))
    return "".join(pieces)


def _cut(template: str, keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """Text and keys in turn, and the keys that were not found."""
    pieces, unused, steps = [template], [], 0
    for key in keys:
        steps += len(pieces)
        if steps > _MOST_STEPS or len(keys) * len(template) > _MOST_SEARCHING:
            raise PastLimit("There are more params than the limit for a text of this size.")
        if not key:
            raise Misuse("cannot replace an empty key")
        check_size(values=len(pieces) // 2 + template.count(key))
        cut = []
        for index, piece in enumerate(pieces):
            if index % 2 or key not in piece:
                cut.append(piece)
            else:
                cut += [part for text in piece.split(key) for part in (key, text)][1:]
        if len(cut) == len(pieces):
            unused.append(key)
        pieces = cut
    return pieces, unused


def _replacement(key: str, value: Value, as_json: bool, none_empty: bool) -> str:
    if none_empty and value in (None, "", [], {}):
        raise Misuse("has an empty param", shown(key))
    if not isinstance(value, dict | list):
        return "" if value is None else str(value)
    if not as_json:
        raise Misuse(f"cannot put {kind_of(value)} into text in this version", shown(key))
    return json_item(value)


def encode_base64(text: Value) -> str:
    return base64.b64encode(keep_text(aws_text(text)).encode(errors="replace")).decode()


def keep_text(text: Value) -> str:
    return str(expect(text, str, "its argument"))


def to_json_string(value: Value) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def digest(arguments: Value) -> str:
    if len(expect(arguments, list, "its argument")) != 2:
        raise Misuse("takes a list: [algorithm, text]")
    algorithm, text = (expect(each, str, "each argument") for each in arguments)
    try:
        return str(hashlib.new(algorithm.lower(), text.encode("latin-1")).hexdigest())
    except UnicodeEncodeError:
        raise Misuse("takes only Latin-1 text, as in Heat") from None
    except (ValueError, TypeError):
        raise Misuse("does not know the algorithm", shown(algorithm)) from None


def check_url_parts(parts: Any) -> None:
    """Serves twice: for what is written, where a map may be a function, and for its values."""
    keyed(optional=(*_URL_TEXTS, "port", "query"))(parts)
    for key, part in parts.items():
        if isinstance(part, dict):
            continue
        if key != "port":
            expect(part, dict if key == "query" else str, f"its {key}")
        elif not 0 < whole_number(part, "its port") <= 65535:
            raise Misuse("needs a port from 1 to 65535")


def make_url(parts: dict[str, Value]) -> str:
    check_url_parts(parts)
    scheme, username, password, host, path, fragment = (
        expect(parts.get(key, ""), str, f"its {key}") for key in _URL_TEXTS
    )
    if ":" in scheme:
        raise Misuse('needs a scheme without ":"')
    host = quote(host[1:-1] if host.startswith("[") and host.endswith("]") else host, safe=":")
    place = f"[{host}]" if ":" in host else host
    if "port" in parts:
        whole_number(parts["port"], "its port")
        place += f":{parts['port']}"
    if username or password:
        place = f"{quote(username, safe='')}{password and ':'}{quote(password, safe='')}@{place}"
    query = urlencode(parts.get("query", {}), safe="/")
    return str(urlunsplit((scheme, place, quote(path), query, quote(fragment))))
