"""The JSON documents of `stacks.reports`, as lines for people."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from project.jobs.escapes import plain
from project.shell.lines import (
    Document,
    Lines,
    Styled,
    Table,
    diagnostic,
    error,
    heading,
    moment,
    status,
)

SIGNS = {
    "create": ("+", "green"),
    "update": ("~", "yellow"),
    "replace": ("±", "magenta"),
    "may_replace": ("?", "magenta"),
    "delete": ("-", "red"),
    "retain": ("=", "cyan"),
}
NOTE = Styled(("note: ", "cyan"))


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:99]}…"


def _change(change: Document) -> Iterator[str]:
    action = change["action"]
    sign, colour = SIGNS[action]
    why = "" if change["reason"] == "it is new" else f": {change['reason']}"
    head = f"{sign} {action.replace('_', ' ')} "
    yield Styled((head, colour), (change["resource"], "bold"), (f" ({change['type']})", "dim"), why)
    for each in change["properties"] if action != "create" else ():
        old, new = (_brief(each["old"]), "red"), (_brief(each["new"]), "green")
        yield Styled(f"      {each['name']}: ", old, " → ", new)
    yield from (f"      {note}" for note in change["notes"])
    if change["data_loss"]:
        words = f"ITS DATA {'MAY' if action == 'may_replace' else 'WILL'} BE LOST"
        yield Styled("      ", (words, "bold red"))


def plan(document: Document) -> Iterator[str]:
    for change in document["changes"]:
        yield from _change(change)
    for each in document["substitutions"]:
        yield Styled(NOTE, "{resource}: the {what} {used} stands for {asked}.".format_map(each))
    yield from (Styled(NOTE, "{resource}: {note}".format_map(each)) for each in document["notes"])
    yield from map(diagnostic, document["diagnostics"])
    counts = Counter(change["action"] for change in document["changes"])
    words = {action: f"to {action}" for action in SIGNS} | {"may_replace": "perhaps to replace"}
    totals = ", ".join(f"{counts[action]:,} {words[action]}" for action in SIGNS if counts[action])
    yield Styled((f"Plan: {totals}." if totals else "No resource changes.", "bold"))


def diff(lines: Sequence[str]) -> Lines:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    return [Styled((line, colours.get(line[:1], ""))) for line in lines]


def stack(document: Document) -> Lines:
    where = document["provider"] + (
        ", simulated: nothing real is made" if document["simulated"] else ""
    )
    yield Styled((document["name"], "bold"), ": ", status(document["status"]), f" (on {where})")
    if document["reason"]:
        yield textwrap.indent(document["reason"], "  ")
    for failed in document["failed_user_data"]:
        yield f"\nThe user data of {failed['node']} failed:"
        yield textwrap.indent(plain(failed["last_lines"]), "  ")
    errors = document["output_errors"]
    resources = [
        (r["name"], status(r["status"]), r["type"], r["id"]) for r in document["resources"]
    ]
    nodes = [
        (n["name"], status(n["status"]), n["address"], " ".join(link["url"] for link in n["links"]))
        for n in document["nodes"]
    ]
    groups = [
        (g["resource"], g["size"], g["min_size"], g["max_size"], " ".join(g["policies"]))
        for g in document["scaling"]
    ]
    outputs = [
        (name, error(errors[name]) if name in errors else _plain(value))
        for name, value in document["outputs"].items()
    ]
    yield from _section("Resources", resources, "NAME", "STATUS", "TYPE", "ID")
    yield from _section("Nodes", nodes, "NAME", "STATUS", "ADDRESS", "LINKS")
    yield from _section("Scaling groups", groups, "NAME", "SIZE", "MIN", "MAX", "POLICIES")
    yield from _section("Outputs", outputs)


def _section(title: str, rows: Sequence[Sequence[object]], *headings: str) -> Lines:
    return [heading(title), Table(rows, headings, "  ")] if rows else []


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def stacks(documents: Sequence[Document]) -> Lines:
    rows = [
        (s["name"], status(s["status"]), s["provider"], moment(s["updated_at"])) for s in documents
    ]
    return [Table(rows, ("NAME", "STATUS", "PROVIDER", "UPDATED"))]


def drift(document: Document) -> Iterator[str]:
    for finding in document["drift"]:
        thing = " ({kind} {id})".format_map(finding)
        yield Styled((finding["resource"], "bold"), ": ", status(finding["status"]), thing)
        for each in finding["fields"]:
            yield f"    {each['name']}: {_brief(each['expected'])} is now {_brief(each['actual'])}"
    name = document["name"]
    yield f"`stackyard stack repair {name}` puts it back." if document["drift"] else "No drift."
