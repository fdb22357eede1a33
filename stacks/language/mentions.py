"""Finds the other templates that a resource names."""

from collections.abc import Iterator
from typing import Any

from project.documents.document import Place
from project.documents.uploads import is_url
from stacks.language.composites import AWS_STACK, CHAIN, HEAT_STACK
from stacks.language.template import Mention


def names_a_file(type_name: str) -> bool:
    if is_url(type_name) or type_name.endswith((".yaml", ".yml", ".template", ".json")):
        return True
    return "::" not in type_name and ("." in type_name or "/" in type_name)


def mentions_in_type(
    type_name: Any, properties: Any, type_place: Place, place: Place
) -> Iterator[Mention]:
    """The templates that a resource stands for: by its type, or by the types of its members."""
    if isinstance(type_name, str) and type_name:
        if names_a_file(type_name):
            yield Mention(type_name, type_place, is_template=True)
        elif "::" not in type_name:
            yield Mention(type_name, type_place, is_template=True, guessed=True)
    if type(properties) is not dict:
        return
    for key in ("resource_def", "resource"):
        if type(member := properties.get(key)) is dict:
            here = place / key
            yield from mentions_in_type(
                member.get("type"), member.get("properties"), here / "type", here / "properties"
            )
    if type_name == CHAIN and isinstance(properties.get("resources"), list):
        for index, member in enumerate(properties["resources"]):
            yield from mentions_in_type(member, None, place / "resources" / index, place)
    if type_name == HEAT_STACK and isinstance(properties.get("template"), dict):
        name = properties["template"].get("get_file")
        if isinstance(name, str):
            yield Mention(name, place / "template" / "get_file", is_template=True)
    if type_name == AWS_STACK:
        yield from _template_urls(properties.get("TemplateURL"), place / "TemplateURL")


def _template_urls(url: Any, place: Place) -> Iterator[Mention]:
    if isinstance(url, str):
        yield Mention(url, place, is_template=True, required=False)
        return
    # Of a computed URL only the end is known, and that may name a file beside the template.
    for text in _texts_in(url):
        if names_a_file(tail := text.rpartition("}")[2]):
            for name in endings(tail):
                yield Mention(name, place, is_template=True, guessed=True)


def endings(url: str) -> list[str]:
    """The last folders and name of a URL, longest first."""
    steps = [step for step in url.partition("?")[0].split("/") if step][-5:]
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _texts_in(raw: Any) -> Iterator[str]:
    if isinstance(raw, str):
        yield raw
    elif isinstance(raw, dict | list):
        for item in raw.values() if isinstance(raw, dict) else raw:
            yield from _texts_in(item)
