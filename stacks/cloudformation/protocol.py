"""AWS's Query protocol, from the server's side. botocore's model of the service has the shapes."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from botocore.loaders import Loader
from botocore.model import OperationModel, ServiceModel

from project.errors import Refused

VERSION = "2010-05-15"
_NAMESPACE = f"http://cloudformation.amazonaws.com/doc/{VERSION}/"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_PLAIN = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
"""Those that have no escape are not allowed in XML at all."""
_MOST_DEPTH = 10
_TEXT: Any = object()
"""The key under which a node of the tree has its own value."""


@cache
def _service() -> ServiceModel:
    return ServiceModel(Loader().load_service_model("cloudformation", "service-2", VERSION))


def operation(action: str) -> OperationModel:
    return _service().operation_model(action)


def parse(action: str, fields: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Turns fields such as `Parameters.member.1.ParameterKey` into what boto3 was given."""
    tree: dict[str, Any] = {}
    for name, text in fields:
        node = tree
        for step in name.split(".", _MOST_DEPTH):
            node = node.setdefault(step, {})
        node[_TEXT] = text
    given: dict[str, Any] = _read(operation(action).input_shape, tree, action)
    return given


def _read(shape: Any, node: dict[str, Any], name: str) -> Any:
    if shape.type_name == "structure":
        for key in node.keys() - {*shape.members, _TEXT}:
            raise Refused(f'{name} has no parameter "{key}".')
        for key in set(shape.required_members) - node.keys():
            raise Refused(f"{name} needs {key}.")
        return {k: _read(each, node[k], k) for k, each in shape.members.items() if k in node}
    if shape.type_name == "list":
        items = node.get("member", {})
        numbers = [str(number + 1) for number in range(len(items))]
        if node.keys() - {"member", _TEXT} or node.get(_TEXT) or items.keys() != set(numbers):
            raise Refused(f"{name} is a list: give {name}.member.1, and so on.")
        if len(items) > shape.metadata.get("max", len(items)):
            raise Refused(f"{name} has at most {shape.metadata['max']} members.")
        return [_read(shape.member, items[number], name) for number in numbers]
    if node.keys() != {_TEXT} or "\0" in node[_TEXT]:
        raise Refused(f"{name} must be one value, with no NUL in it.")
    return _scalar(shape, node[_TEXT], name)


def _scalar(shape: Any, text: str, name: str) -> str | int:
    if shape.type_name == "integer":
        if not re.fullmatch(r"-?[0-9]{1,10}", text):
            raise Refused(f"{name} must be a whole number.")
        return int(text)
    is_boolean = shape.type_name == "boolean"
    choices = ("true", "false") if is_boolean else shape.metadata.get("enum")
    if choices and text not in choices:
        raise Refused(f"{name} must be one of: {', '.join(choices)}.")
    if shape.type_name == "string" and len(text) > shape.metadata.get("max", len(text)):
        raise Refused(f"{name} has at most {shape.metadata['max']} characters.")
    return text == "true" if is_boolean else text


def answer(action: str, result: dict[str, Any], request_id: str) -> str:
    shape = operation(action).output_shape
    body = _element(f"{action}Result", _write(shape, result)) if shape else ""
    metadata = _element("ResponseMetadata", _element("RequestId", request_id))
    return _document(f"{action}Response", body + metadata)


def error(code: str, message: str, request_id: str) -> str:
    fields = {"Type": "Sender", "Code": code, "Message": message}
    body = "".join(_element(name, _text(value)) for name, value in fields.items())
    return _document("ErrorResponse", _element("Error", body) + _element("RequestId", request_id))


def _write(shape: Any, value: Any) -> str:
    match shape.type_name:
        case "structure":
            members = shape.members
            present = (name for name, each in value.items() if each is not None)
            return "".join([f"<{n}>{_write(members[n], value[n])}</{n}>" for n in present])
        case "list":
            return "".join(_element("member", _write(shape.member, each)) for each in value)
        case "boolean":
            return "true" if value else "false"
        case "timestamp":
            return str(value.isoformat(timespec="microseconds")).replace("+00:00", "Z")
    return _text(str(value))


def _text(text: str) -> str:
    return _NOT_PLAIN.sub(lambda found: _ESCAPES.get(found[0], "\N{REPLACEMENT CHARACTER}"), text)


def _element(name: str, content: str) -> str:
    return f"<{name}>{content}</{name}>"


def _document(name: str, content: str) -> str:
    return f'<{name} xmlns="{_NAMESPACE}">{content}</{name}>'
