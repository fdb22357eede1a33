"""Reads a node's options, in salt-cloud's spelling or Stackyard's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nodes.groups import marks
from nodes.groups.actions import check_names
from nodes.groups.marks import Tree
from nodes.profiles.spellings import (
    INTERFACE,
    NEEDS_A_TEMPLATE,
    NOT_HONOURED,
    SYNONYMS,
    USUAL_INTERFACE,
    WITHOUT_EFFECT,
)
from nodes.provisioning.making import Recipe, user_faults
from project.documents.diagnostics import Severity, did_you_mean
from project.errors import Refused
from project.jobs.masking import MASK

FIELDS = [name for name in Recipe.model_fields if name != "name"]
OWN = ["provider", *FIELDS]
LISTS = ("groups", "networks", "subnets", "security_groups")
_AWS_SECRET = re.compile(r"[A-Za-z0-9/+]{40}")


class Remark(NamedTuple):
    severity: Severity
    option: str
    message: str


class _NotHonoured(Refused):
    pass


@dataclass
class Reading:
    options: Tree = field(default_factory=dict)
    """In Stackyard's spelling, with secrets marked. None takes back an inherited value."""
    remarks: list[Remark] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return [each.message for each in self.remarks if each.severity is Severity.WARNING]

    def checked(self) -> Tree:
        if wrong := [each for each in self.remarks if each.severity is not Severity.WARNING]:
            raise Refused(" ".join(each.message for each in wrong))
        return self.options


def recipe_fields(options: Tree) -> Tree:
    """Raises Refused for what cannot be honoured. `read(options).notes` tells of the rest."""
    plain = marks.revealed(read(options).checked())
    fields = {name: plain[name] for name in FIELDS if plain.get(name) is not None}
    if "tags" in fields:
        fields["tags"] = {key: text for key, text in fields["tags"].items() if text is not None}
    return fields


def read(options: Tree) -> Reading:
    reading = Reading()
    for spelling, value in options.items():
        try:
            if reason := _why_no_effect(spelling, value):
                message = f"{spelling} has no effect. {reason}"
                reading.remarks.append(Remark(Severity.WARNING, spelling, message))
                if spelling in WITHOUT_EFFECT:
                    reading.options[spelling] = marks.marked(value, (spelling,))
                elif spelling in NEEDS_A_TEMPLATE:
                    reading.options[spelling] = None
            else:
                for name, meant in _meanings(spelling, value):
                    _put(reading.options, name, _value(name, meant))
        except _NotHonoured as why:
            message = f"{spelling} cannot be honoured. {why}"
            reading.remarks.append(Remark(Severity.UNSUPPORTED, spelling, message))
        except Refused as why:
            reading.remarks.append(Remark(Severity.ERROR, spelling, f"{spelling}: {why}"))
    return reading


def needing_a_template(options: Tree) -> Tree:
    """Those that `read` refuses and an import keeps, with their secrets marked."""
    return {
        name: marks.marked(value, (name,))
        for name, value in options.items()
        if name in NEEDS_A_TEMPLATE and value
    }


def own_name(spelling: str) -> str:
    return SYNONYMS.get(spelling, spelling)


def _why_no_effect(spelling: str, value: Any) -> str | None:
    if spelling == "ssh_username" and (value == "root" or isinstance(value, list)):
        return WITHOUT_EFFECT["ssh_interface"]
    if spelling in NOT_HONOURED and not value:
        return "It asks for nothing."
    return WITHOUT_EFFECT.get(spelling)


def _meanings(spelling: str, value: Any) -> Iterator[tuple[str, Any]]:
    name = own_name(spelling)
    if spelling in NOT_HONOURED:
        raise _NotHonoured(NOT_HONOURED[spelling])
    if spelling == "key" and _AWS_SECRET.fullmatch(str(value)):  # That is what Salt means by it.
        raise _NotHonoured(f"{NOT_HONOURED['id']} Name a key pair with keyname.")
    if name == "networks" and value and isinstance(value, list):
        for item in value:
            yield from _interface(item) if marks.is_map(item) else [("networks", [item])]
    elif name in OWN:
        yield name, value
    else:
        known = [*OWN, *SYNONYMS, *WITHOUT_EFFECT, "extends"]
        raise Refused(f"There is no such option.{did_you_mean(spelling, known)}")


def _interface(item: Tree) -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if key in INTERFACE:
            yield INTERFACE[key], value
        elif (key, value) not in USUAL_INTERFACE.items():
            raise _NotHonoured(f'Its "{key}" needs a template.')


def _put(options: Tree, name: str, value: Any) -> None:
    """Several spellings may add to one list, as securitygroup and securitygroupid do."""
    before = options.get(name)
    if isinstance(before, list) and isinstance(value, list):
        value = before + [item for item in value if item not in before]
    elif name in options and before != value:
        raise Refused(f"Another option sets {name} to something else.")
    options[name] = value


def _value(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name in LISTS:
        return _names(name, value)
    if name == "tags":
        return _tags(value)
    if name == "public":
        if not isinstance(value, bool):
            raise Refused("This must be true or false.")
        return value
    if name == "user_data":  # It often holds a password, under no name that would tell.
        text = _text(marks.revealed(value))
        return text and {marks.PLAIN if value == {marks.PLAIN: text} else marks.SECRET: text}
    text = _line(value)
    if name == "user" and (wrong := next(user_faults(text), None)):
        raise Refused(wrong)
    return text


def _names(name: str, value: Any) -> list[str]:
    items = value if isinstance(value, list) else _line(value).split(",")
    names = list(dict.fromkeys(filter(None, map(_line, items))))
    if name == "groups":
        check_names(names)
    return names


def _tags(value: Any) -> Tree:
    if not marks.is_map(value):
        raise Refused("This must be a map, with lines such as `name: value`.")
    return {key: None if item is None else _tag(key, item) for key, item in value.items()}


def _tag(key: str, value: Any) -> Any:
    text = _text(marks.revealed(value))
    return marks.marked(value if isinstance(value, dict) else text, (key,))


def _line(value: Any) -> str:
    if value == MASK or marks.is_secret(value):
        raise Refused("This is shown with each node, so it cannot be a secret.")
    text = _text(value).strip()
    if len(text) > 500 or not text.isprintable():
        raise Refused("This must be one line of up to 500 characters.")
    return text


def _text(value: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise Refused("This must be text.")
    if isinstance(value, float):  # YAML reads 22.10 as 22.1.
        raise Refused("Put quotes around a number that has a dot.")
    return str(value).lower() if isinstance(value, bool) else str(value)
