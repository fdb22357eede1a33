"""The OpenAPI document. Answers are described by return types, which cost a request nothing."""

import inspect
from collections.abc import Iterator
from functools import cache
from typing import Any, get_type_hints

from django.http import HttpResponse
from django.utils.text import slugify
from ninja.openapi.schema import REF_TEMPLATE, OpenAPISchema
from ninja.operation import Operation
from pydantic import TypeAdapter

from project.api import api, errors

JSON = "application/json"
_ERRORS = {
    str(status): {"$ref": f"#/components/responses/{status}"}
    for status in errors.MEANINGS
    if status != 405
}


@cache
def document() -> dict[str, Any]:
    return dict(_Document())


def _types() -> Iterator[tuple[object, Any]]:
    yield "error", errors.Error
    for router in api._get_bound_routers():
        for view in router.path_operations.values():
            for operation in view.operations:
                hints = get_type_hints(operation.view_func)
                if hints["return"] is not HttpResponse:
                    yield (operation, "return"), hints["return"]
                if "body" in hints:
                    yield (operation, "body"), hints["body"]


class _Document(OpenAPISchema):
    def __init__(self) -> None:
        # All in one go, since ninja would let two classes of one name overwrite each other.
        found, shared = TypeAdapter.json_schemas(
            [(key, "validation", TypeAdapter(kind)) for key, kind in _types()],
            ref_template=REF_TEMPLATE,
        )
        self.content = {key: {JSON: {"schema": schema}} for (key, _), schema in found.items()}
        super().__init__(api, path_prefix="")
        self["servers"] = [{"url": errors.PREFIX.rstrip("/")}]
        self["components"]["schemas"] |= shared["$defs"]
        self["components"]["responses"] = {
            status: {"description": errors.MEANINGS[int(status)], "content": self.content["error"]}
            for status in _ERRORS
        }

    def add_schema_definitions(self, definitions: dict[str, Any]) -> None:
        """Keeps the enums of parameters, and not the classes that only group parameters."""
        self.schemas |= {name: each for name, each in definitions.items() if "enum" in each}

    def operation_details(self, operation: Operation) -> dict[str, Any]:
        details = super().operation_details(operation)
        summary, _, more = (inspect.getdoc(operation.view_func) or "").partition("\n")
        name = " ".join([*(operation.tags or ()), operation.view_func.__name__])
        operation_id = operation.operation_id or slugify(name).replace("-", "_")
        if "requestBody" in details:
            details["requestBody"]["content"] = self.content[operation, "body"]
        content = self.content.get((operation, "return"), {"*/*": {}})
        return details | {
            "operationId": operation_id,
            "summary": summary.removesuffix("."),
            "description": more.strip(),
            "responses": {"200": {"description": "Done.", "content": content}, **_ERRORS},
        }
