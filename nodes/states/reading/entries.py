"""The `- name: value` lines under a function, and checks of their values."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Final, NamedTuple, TypeAlias

from pydantic import AliasChoices, BaseModel, ValidationError

from nodes.states.arguments import MODELS
from nodes.states.state import MODULE, Function, Guard
from project.documents.diagnostics import Diagnostic, Findings, Severity, nearest
from project.documents.document import Place

LONGEST_WORD: Final = 255


class Entry(NamedTuple):
    value: Any
    key: Place
    place: Place


Entries: TypeAlias = dict[str, Entry]
OptionCheck: TypeAlias = Callable[[dict[str, Any]], Iterable[tuple[Severity, str, str]]]
"""Judges a node's options. Each remark has the option's name, and a message."""


def entries_in(items: Iterable[tuple[int, Any]], place: Place, findings: Findings) -> Entries:
    entries: Entries = {}
    for index, item in items:
        at = place / index
        if not isinstance(item, dict):
            findings.add(at.error('An argument is written "- name: value", with the space.'))
            continue
        for name, value in item.items():
            if name in entries:
                findings.add(at.key(name).error(f'"{name}" is given twice.'))
            entries[name] = Entry(value, at.key(name), at / name)
    return entries


def word(entry: Entry, what: str, findings: Findings) -> str:
    text = str(entry.value) if type(entry.value) in (str, int) else ""
    if text.strip() and text.isprintable() and len(text) <= LONGEST_WORD:
        return text
    message = f"{what} is one line of text, of 1 to {LONGEST_WORD} characters."
    findings.add(entry.place.error(message + ("" if text else " Are quotes missing?")))
    return ""


def guard(entry: Entry | None, findings: Findings) -> Guard:
    if entry is None or isinstance(entry.value, bool):
        return entry.value if entry else None
    commands = []
    is_list = isinstance(entry.value, list)
    for index, each in enumerate(entry.value if is_list and entry.value else [entry.value]):
        place = entry.place / index if is_list else entry.place
        if isinstance(each, bool) or (isinstance(each, str) and each.strip()):
            commands.append(str(each).lower() if isinstance(each, bool) else each)
        elif isinstance(each, dict) and "fun" in each:
            findings.add(place.unsupported("A guard cannot call one of Salt's functions."))
        else:
            findings.add(place.error("A guard is true, false, a command or a list of commands."))
    return commands


def check_arguments(
    function: Function, own: Entries, common: Collection[str], at: Place, findings: Findings
) -> Entries:
    """Gives those that the function passes on to its node, as options."""
    model, title = MODELS[function], f"{MODULE}.{function}"
    spellings = _spellings(model)
    known = [*common, *(name for names in spellings for name in names)]
    values = {name: each.value for name, each in own.items()}
    for names in spellings:
        given = [name for name in names if name in own]
        for name in given[1:]:
            findings.add(own[name].key.error(f'"{name}" and "{given[0]}" are the same. Give one.'))
            del values[name]
    for name in own.keys() - known:
        # Even where any option may stand, a misspelt guard or requisite must not pass for one.
        if model.model_config.get("extra") != "allow" or nearest(name, common, cutoff=0.8):
            hint = findings.suggest(name, known)
            findings.add(own[name].key.error(f'{title} has no argument "{name}".{hint}'))
            del values[name]
    try:
        model.model_validate(values)
    except ValidationError as invalid:
        for fault in invalid.errors():
            name = str(next(iter(fault["loc"]), ""))
            place = own[name].place if name in own else at
            findings.add(place.error(_explain(title, name, fault)))
    return {name: own[name] for name in values if name not in known}


def check_options(options: Entries, check: OptionCheck, findings: Findings) -> None:
    for severity, name, message in check({name: each.value for name, each in options.items()}):
        if severity is not Severity.WARNING:
            findings.add(Diagnostic(severity, options[name].key.position, message))


def _explain(title: str, name: str, fault: Mapping[str, Any]) -> str:
    if fault["type"] == "missing":
        return f'{title} needs "{name}".'
    reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f'"{name}": {reason}.' if name else f"{reason}."


def _spellings(model: type[BaseModel]) -> list[list[str]]:
    aliases = {name: field.validation_alias for name, field in model.model_fields.items()}
    return [
        list(map(str, alias.choices)) if isinstance(alias, AliasChoices) else [name]
        for name, alias in aliases.items()
    ]
