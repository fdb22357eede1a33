"""The OpenAPI document, for tools and as a page. Both are public: they tell nothing of a site."""

import json
import re
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from project.api import errors
from project.api.openapi import JSON, document

Schema = dict[str, Any]
_BOUNDS = {
    "default": "default",
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "maxLength": "longest",
}


@csrf_exempt  # So that a POST is told 405.
@require_safe
def for_tools(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document())


@csrf_exempt
@require_safe
def for_people(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_page())


@cache
def _page() -> str:
    """Only the code decides what it says."""
    routes = [
        _route(method, path, operation)
        for path, operations in document()["paths"].items()
        for method, operation in operations.items()
    ]
    bodies = {route["body"]["title"] for route in routes if route["body"]}
    context = {
        "routes": sorted(routes, key=lambda route: route["tags"]),
        "schemas": [
            {"id": name, **_described(schema)}
            for name, schema in sorted(_schemas().items(), key=lambda pair: _name(pair[0]))
            if _is_linked(name) and _name(name) not in bodies
        ],
        "errors": errors.MEANINGS.items(),
    }
    return render_to_string("api/manual.html", context)


def _schemas() -> dict[str, Schema]:
    schemas: dict[str, Schema] = document()["components"]["schemas"]
    return schemas


def _name(key: str) -> str:
    return str(_schemas()[key]["title"])


def _is_linked(key: str) -> bool:
    return "properties" in _schemas()[key] and not key.startswith("Page_")


def _route(method: str, path: str, operation: Schema) -> Schema:
    body = operation.get("requestBody", {}).get("content", {}).get(JSON)
    answer = operation["responses"]["200"]["content"].get(JSON)
    return operation | {
        "method": method.upper(),
        "path": path.replace("/networks/{network}/", "…/"),
        "description": _prose(operation),
        "query": [
            _field(each["name"], each["schema"], each["required"])
            for each in operation["parameters"]
            if each["in"] == "query"
        ],
        "body": body and _described(_resolved(body["schema"])),
        "answer": _kind(answer["schema"]) if answer else "a file",
    }


def _resolved(schema: Schema) -> Schema:
    """An optional body is any of a class and null."""
    schema = schema.get("anyOf", [schema])[0]
    return _schemas()[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _described(schema: Schema) -> Schema:
    required, fields = schema.get("required", ()), schema.get("properties", {}).items()
    rows = [_field(name, each, name in required) for name, each in fields]
    return {"title": schema.get("title"), "description": _prose(schema), "fields": rows}


def _field(name: str, schema: Schema, required: bool) -> Schema:
    facts = schema.get("anyOf", [{}])[0] | schema
    bounds = [
        f"{words} {json.dumps(facts[key])}"
        for key, words in _BOUNDS.items()
        if facts.get(key) not in (None, "", [], {})
    ]
    notes = ", ".join(bounds if required else bounds or ["optional"])
    return {"name": name, "kind": _kind(schema), "notes": notes, "description": _prose(schema)}


def _kind(schema: Schema) -> str:
    match schema:
        case {"$ref": reference} if _is_linked(key := reference.rpartition("/")[2]):
            return format_html('<a href="#{}">{}</a>', key, _name(key))
        case {"$ref": _}:
            return _kind(_resolved(schema))
        case {"properties": {"items": {"items": item}, "next": _}}:
            return format_html("a page of {}", _kind(item))
        case {"anyOf": choices}:
            return format_html_join(" or ", "{}", ((_kind(each),) for each in choices))
        case {"enum": values}:
            return format_html_join(", ", "<code>{}</code>", ((each,) for each in values))
        case {"items": item}:
            return format_html("list of {}", _kind(item))
        case {"additionalProperties": dict(value)}:
            return format_html("map of {}", _kind(value))
    return str(schema.get("format") or schema.get("type", "anything"))


def _prose(schema: Schema) -> SafeString:
    text = escape(schema.get("description", ""))
    return mark_safe(re.sub("`(.+?)`", r"<code>\1</code>", text))
