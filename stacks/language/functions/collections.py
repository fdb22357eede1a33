"""Functions of lists and maps."""

import functools
import ipaddress
import itertools
import json
import math
import re
from collections.abc import Callable, Hashable
from typing import Final

from stacks.language.expressions import Misuse
from stacks.language.functions.forms import expect, whole_number
from stacks.language.limits import check_size, survey
from stacks.language.values import Secret, Value, kind_of, shown

_MEMBER: Final = re.compile(r"\.member\.(\d{1,9})\.(.+?)=(.*)", re.S)


def _frozen(value: Value) -> Hashable:
    """Equal exactly when the values are, so that a set can stand in for a search."""
    if isinstance(value, dict):
        return frozenset((key, _frozen(item)) for key, item in value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list) else (..., value)


def select(arguments: list[Value]) -> Value:
    index, items = whole_number(arguments[0], "its index"), arguments[1]
    if not 0 <= index < len(expect(items, list, "what to select from")):
        raise Misuse("has an index outside its list", f"{index}, in a list of {len(items)}")
    return items[index]


def select_leniently(arguments: list[Value]) -> Value:
    index, items = arguments
    if isinstance(items, str) and items:
        try:
            items = json.loads(items)
        except (ValueError, RecursionError):
            raise Misuse("needs a list, a map or their JSON") from None
    if items is None or items == "":
        return ""
    if isinstance(items, dict):
        return items.get(expect(index, str, "the key of a map"), "")
    index = whole_number(index, "its index")
    size = len(expect(items, list, "what to select from"))
    return items[index] if -size <= index < size else ""


def length(items: Value) -> int:
    return len(expect(items, list, "its argument"))


def concat(lists: Value) -> list[Value]:
    given = [each for each in expect(lists, list, "its argument") if each is not None]
    return [item for each in given for item in expect(each, list, "each argument")]


def concat_unique(lists: Value) -> list[Value]:
    first: dict[Hashable, Value] = {}
    for item in concat(lists):
        first.setdefault(_frozen(item), item)
    return list(first.values())


def without(arguments: list[Value]) -> Value:
    unwanted, items = arguments
    if not items or not (expect(items, list, "what to filter") and unwanted):
        return items
    dropped = set(map(_frozen, expect(unwanted, list, "the values to remove")))
    return [item for item in items if _frozen(item) not in dropped]


def contains(arguments: list[Value]) -> bool:
    item, items = arguments
    if isinstance(items, str):
        return expect(item, str, "what to find in text") in items
    return item in expect(items, list, "what to search")


def _map(value: Value) -> dict[str, Value]:
    return {} if value is None else dict(expect(value, dict, "each argument"))


def merge(maps: Value) -> dict[str, Value]:
    given = map(_map, expect(maps, list, "its argument"))
    return {key: value for each in given for key, value in each.items()}


def replace_in_map(arguments: Value) -> dict[str, Value]:
    if len(expect(arguments, list, "its argument")) != 2 or set(_map(arguments[1])) - {
        "keys",
        "values",
    }:
        raise Misuse("takes a list: [map, {keys: …, values: …}]")
    source, changes = map(_map, arguments)
    keys, values = _map(changes.get("keys")), _map(changes.get("values"))
    result: dict[str, Value] = {}
    for old, value in source.items():
        new = old
        if keys.get(old) is not None:
            new = keys[old] if isinstance(keys[old], str) else json.dumps(keys[old])
            if new in result or (new in source and new != old):
                raise Misuse("would give two keys the same name", shown(new))
        result[new] = values.get(value, value) if isinstance(value, str) else value
    return result


def members_to_map(arguments: list[Value]) -> dict[str, Value]:
    key_name, value_name, items = arguments
    members: dict[int, dict[str, str]] = {}
    for item in expect(items, list, "its members"):
        if found := _MEMBER.fullmatch(expect(item, str, "each member")):
            members.setdefault(int(found[1]), {})[found[2]] = found[3]
    names = (expect(key_name, str, "its key name"), expect(value_name, str, "its value name"))
    return {
        member[key_name]: member[value_name]
        for _, member in sorted(members.items())
        if all(name in member for name in names)
    }


def map_text(value: Value, change: Callable[[str], str], *, keys: bool) -> Value:
    """A copy of the value, with every text in it changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_text(item, change, keys=keys) for item in value]
    if isinstance(value, dict):
        return {
            change(key) if keys else key: map_text(item, change, keys=keys)
            for key, item in value.items()
        }
    return Secret(map_text(value.value, change, keys=keys)) if isinstance(value, Secret) else value


def repeat(
    arguments: dict[str, Value], *, over_maps: bool = False, zips: bool = False
) -> list[Value]:
    loops = expect(arguments.get("for_each"), dict, "for_each")
    product = not zips or expect(arguments.get("permutations", True), bool, "permutations")
    for each in loops.values():
        if not (each is None or isinstance(each, list | dict if over_maps and product else list)):
            raise Misuse(f"needs a list for each placeholder, not {kind_of(each)}")
    if not loops:
        raise Misuse("needs a placeholder in for_each")
    if not product and len({len(each) for each in loops.values() if each is not None}) > 1:
        raise Misuse("needs lists of one length when permutations is false")
    lists = [each or [] for each in loops.values()]
    template = arguments.get("template")
    count, size = (math.prod if product else min)(map(len, lists)), survey(template)
    check_size(
        values=count * size.values,
        characters=count * (size.characters + 5 * size.values * len(loops)) // 2,
    )
    written = 0

    def fill(text: str, row: tuple[Value, ...]) -> str:
        nonlocal written
        for placeholder, item in zip(loops, row, strict=True):
            growth = text.count(placeholder) * len(expect(item, str, "each item of for_each"))
            check_size(characters=written + growth)
            text = text.replace(placeholder, item)
        written += len(text)
        return text

    rows = itertools.product(*lists) if product else zip(*lists, strict=False)
    return [map_text(template, functools.partial(fill, row=row), keys=True) for row in rows]


def cidr(arguments: list[Value]) -> list[str]:
    count, bits = whole_number(arguments[1], "its count"), whole_number(arguments[2], "its bits")
    try:
        block = ipaddress.ip_network(expect(arguments[0], str, "its block"), strict=False)
    except ValueError:
        raise Misuse("needs a block such as 10.0.0.0/16", f"{shown(arguments[0])} is not") from None
    if not 1 <= count <= 256:
        raise Misuse("needs a count from 1 to 256")
    free = block.max_prefixlen - block.prefixlen
    if not 0 <= bits <= free or count > 2 ** (free - bits):
        raise Misuse("cannot fit so many subnets", f"{count} of {bits} bits in {block}")
    subnets = block.subnets(new_prefix=block.max_prefixlen - bits)
    return [str(subnet) for subnet in itertools.islice(subnets, count)]
