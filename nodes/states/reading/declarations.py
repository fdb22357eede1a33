"""Finds the states in a document, in either of Salt's spellings, and checks each by itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, cast

from nodes.states.arguments import MODELS
from nodes.states.reading.entries import Entries, Entry, check_arguments, entries_in, guard, word
from nodes.states.state import MODULE, Function, State
from project.documents.diagnostics import Findings, LimitReached, Refusal
from project.documents.document import Document, Place

STATES: Final = 1000
CHARACTERS: Final = 5_000_000  # With `names` and aliases written out.
REQUISITES: Final = ("require", "onchanges", "onfail")

_LINKS: Final = (*REQUISITES, *(f"{each}_in" for each in REQUISITES))
_COMMON: Final = ("name", "names", "order", "onlyif", "unless", "guard_node", *_LINKS)
_SALT_ONLY: Final = frozenset(
    """watch watch_in watch_any listen listen_in prereq prereq_in use use_in require_any
    onchanges_any onfail_any onfail_all onfail_stop check_cmd creates failhard fire_event parallel
    retry runas runas_password reload_modules reload_pillar reload_grains aggregate umask
    """.split()  # noqa: SIM905
)
_FIRST, _NUMBERED, _UNORDERED, _FROM_THE_END, _LAST = range(5)


class Reference(NamedTuple):
    requisite: str
    is_reverse: bool
    target: str
    place: Place


@dataclass(frozen=True)
class Declaration:
    id: str
    state: State
    rank: tuple[int, float]
    references: list[Reference]
    options: Entries
    named_at: Place
    values: Entries
    """The function's own arguments, and the guards' node."""


def declarations_in(document: Document, findings: Findings) -> tuple[list[Declaration], set[str]]:
    """Also gives the ids whose states could not be read."""
    root, faulty, room = document.root, set(), CHARACTERS
    if not isinstance(document.data, dict | None):
        raise Refusal(root.error("A state file maps ids to states, like `web: cloud.absent`."))
    declared: dict[str, Declaration] = {}
    for id_, body in (document.data or {}).items():
        faulty.add(id_)
        with findings.gathering():
            function, entries = _function_and_entries(root, id_, body, findings)
            for key, own in _named(root, id_, entries, findings):
                place = own["name"].key
                if key in declared:
                    findings.add(place.error(f'The state "{key}" is declared twice.'))
                if len(declared) >= STATES:
                    raise LimitReached(place.error(f"The limit is {STATES:,} states."))
                if (room := room - len(repr({k: each.value for k, each in own.items()}))) < 0:
                    message = (
                        f"Written out, the states pass the limit of {CHARACTERS:,} characters."
                    )
                    raise LimitReached(place.error(message))
                declared[key] = _declare(id_, key, function, own, root.key(id_), findings)
            faulty.remove(id_)
    return list(declared.values()), faulty


def _function_and_entries(
    root: Place, id_: str, body: Any, findings: Findings
) -> tuple[Function, Entries]:
    place = root / id_
    if id_ in ("include", "extend", "exclude"):
        message = f'"{id_}" is not supported: a state file stands alone.'
        raise Refusal(root.key(id_).unsupported(message))
    if isinstance(body, str) and "." in body:
        return _function(body, place, findings), {}
    if not (isinstance(body, dict) and body):
        message = f'"{id_}" needs a function, such as "{MODULE}.present", indented under it.'
        raise Refusal(root.key(id_).error(message))
    found = []
    for label, items in body.items():
        with findings.gathering():
            found.append(_call(place, label, [] if items is None else items, findings))
    if len(found) > 1:
        message = f'"{id_}" has several "{MODULE}" functions. Give each an id of its own.'
        raise Refusal(root.key(id_).error(message))
    if not found:
        raise Refusal
    return found[0]


def _call(place: Place, label: str, items: Any, findings: Findings) -> tuple[Function, Entries]:
    at, name = place.key(label), label
    if label == f"{MODULE}.profile" and isinstance(items, str):  # As Salt's own example has it.
        return "profile", {"profile": Entry(items, at, place / label)}
    if not isinstance(items, list):
        if "." in label:
            _function(label, at, findings)
        raise Refusal(at.error(f'"{label}" takes a list, with lines like "- name: value".'))
    numbered = list(enumerate(items))
    if "." not in label:
        bare = next(((index, item) for index, item in numbered if isinstance(item, str)), None)
        if bare is None:
            raise Refusal(at.error(f'"{label}" names no function, as "{MODULE}.present" does.'))
        numbered.remove(bare)
        name, at = f"{label}.{bare[1]}", place / label / bare[0]
    return _function(name, at, findings), entries_in(numbered, place / label, findings)


def _function(name: str, place: Place, findings: Findings) -> Function:
    module, _, function = name.partition(".")
    if module == MODULE and function in MODELS:
        return cast(Function, function)
    known = [f"{MODULE}.{each}" for each in MODELS]
    hint = findings.suggest(name, known) or f" There are only {', '.join(known)}."
    raise Refusal(place.unsupported(f'"{name}" is not supported.{hint}'))


def _named(
    root: Place, id_: str, entries: Entries, findings: Findings
) -> Iterator[tuple[str, Entries]]:
    """The key and the entries of each state that one id declares."""
    if (names := entries.pop("names", None)) is None:
        yield id_, {"name": Entry(id_, root.key(id_), root.key(id_))} | entries
        return
    if "name" in entries:
        findings.add(entries["name"].key.error('Give "name" or "names", not both.'))
    if not isinstance(names.value, list):
        raise Refusal(names.place.error('"names" takes a list.'))
    for index, name in enumerate(names.value):
        place, own = names.place / index, {}
        if isinstance(name, dict) and len(name) == 1:
            [(name, items)] = name.items()
            if not isinstance(items, list | None):
                raise Refusal(place.error(f'"{name}" takes a list of its own arguments.'))
            own = entries_in(enumerate(items or ()), place / name, findings)
        yield f"{id_}:{name}", entries | {"name": Entry(name, place, place)} | own


def _declare(
    id_: str, key: str, function: Function, entries: Entries, at: Place, findings: Findings
) -> Declaration:
    for name in entries.keys() & (_SALT_ONLY | {"names"}):
        message = f'"{name}" is not supported here. The requisites are {", ".join(_LINKS)}.'
        findings.add(entries[name].key.unsupported(message))
    own = {name: each for name, each in entries.items() if name not in {*_COMMON, *_SALT_ONLY}}
    options = check_arguments(function, own, _COMMON, at, findings)
    node = entries.get("guard_node")
    state = State(
        key=key,
        function=function,
        name=word(entries["name"], "A name", findings),
        arguments={name: each.value for name, each in own.items()},
        onlyif=guard(entries.get("onlyif"), findings),
        unless=guard(entries.get("unless"), findings),
        guard_node=word(node, "A node", findings) if node else "",
        line=at.position.line,
    )
    references = [
        each for name in _LINKS if name in entries for each in _references(name, entries, findings)
    ]
    rank = _rank(entries.get("order"), findings)
    values = {name: each for name, each in own.items() if name not in options}
    values |= {"guard_node": node} if node else {}
    return Declaration(id_, state, rank, references, options, entries["name"].place, values)


def _rank(order: Entry | None, findings: Findings) -> tuple[int, float]:
    if order is None:
        return _UNORDERED, 0
    if order.value in ("first", "last"):
        return (_FIRST if order.value == "first" else _LAST), 0
    if type(order.value) in (int, float):
        return (_NUMBERED if order.value >= 0 else _FROM_THE_END), order.value
    findings.add(order.place.error('"order" takes a number, "first" or "last".'))
    return _UNORDERED, 0


def _references(name: str, entries: Entries, findings: Findings) -> list[Reference]:
    entry, references = entries[name], []
    if not isinstance(entry.value, list):
        findings.add(entry.key.error(f'"{name}" takes a list, with lines like "- {MODULE}: ID".'))
        return []
    for index, item in enumerate(entry.value):
        place = entry.place / index
        for module, target in item.items() if isinstance(item, dict) else [("id", item)]:
            if module.partition(".")[0] not in (MODULE, "id"):
                message = f'A requisite names a "{MODULE}" state of this file, not "{module}".'
                findings.add(place.unsupported(message + findings.suggest(module, [MODULE])))
            elif text := word(Entry(target, place, place), "A requisite", findings):
                requisite = name.removesuffix("_in")
                references.append(Reference(requisite, requisite != name, text, place))
    return references
