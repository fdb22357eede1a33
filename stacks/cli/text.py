"""The JSON documents of `stacks.reports`, as lines for people."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from project.shell.lines import Document, moment, table

SIGNS = {
    "create": "+",
    "update": "~",
    "replace": "±",
    "may_replace": "?",
    "delete": "-",
    "retain": "=",
}


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:99]}…"


def diagnostic(each: Document) -> str:
    return "{file}:{line}:{column}: {severity}: {message}".format_map(each)


def plan(document: Document) -> Iterator[str]:
    for change in document["changes"]:
        action = change["action"]
        why = "" if change["reason"] == "it is new" else f": {change['reason']}"
        head = f"{SIGNS[action]} {action.replace('_', ' ')}"
        yield f"{head} {change['resource']} ({change['type']}){why}"
        for each in change["properties"] if action != "create" else ():
            yield f"      {each['name']}: {_brief(each['old'])} → {_brief(each['new'])}"
        yield from (f"      {note}" for note in change["notes"])
        if change["data_loss"]:
            yield (
                "      ITS DATA WILL BE LOST"
                if action != "may_replace"
                else "      ITS DATA MAY BE LOST"
            )
    if not document["changes"]:
        yield "No resource changes."
    for each in document["substitutions"]:
        yield "note: {resource}: the {what} {used} stands for {asked}.".format_map(each)
    yield from ("note: {resource}: {note}".format_map(each) for each in document["notes"])
    yield from map(diagnostic, document["diagnostics"])


def stack(document: Document) -> Iterator[str]:
    where = document["provider"] + (
        ", simulated: nothing real is made" if document["simulated"] else ""
    )
    yield f"{document['name']}: {document['status']} (on {where})"
    if document["reason"]:
        yield textwrap.indent(document["reason"], "  ")
    for failed in document["failed_user_data"]:
        yield f"\nThe user data of {failed['node']} failed:"
        yield textwrap.indent(failed["last_lines"], "  ")
    errors = document["output_errors"]
    sections: dict[str, Sequence[Sequence[object]]] = {
        "Resources": [(r["name"], r["type"], r["status"], r["id"]) for r in document["resources"]],
        "Nodes": [
            (n["name"], n["status"], n["address"], " ".join(link["url"] for link in n["links"]))
            for n in document["nodes"]
        ],
        "Scaling groups": [
            (
                g["resource"],
                "{size}, from {min_size} to {max_size}".format_map(g),
                " ".join(g["policies"]),
            )
            for g in document["scaling"]
        ],
        "Outputs": [
            (name, f"error: {errors[name]}" if name in errors else _plain(value))
            for name, value in document["outputs"].items()
        ],
    }
    for title, rows in sections.items():
        if rows:
            yield f"\n{title}"
            yield from table(rows, "  ")


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def stacks(documents: Sequence[Document]) -> Iterable[str]:
    if not documents:
        return ["No stacks. `stackyard stack deploy NAME FILE` makes one."]
    rows = [(s["name"], s["status"], s["provider"], moment(s["updated_at"])) for s in documents]
    return table([("NAME", "STATUS", "PROVIDER", "UPDATED"), *rows])


def drift(document: Document) -> Iterator[str]:
    for finding in document["drift"]:
        yield "{resource}: {status} ({kind} {id})".format_map(finding)
        for each in finding["fields"]:
            yield f"    {each['name']}: {_brief(each['expected'])} is now {_brief(each['actual'])}"
    name = document["name"]
    yield f"`stackyard stack repair {name}` puts it back." if document["drift"] else "No drift."
