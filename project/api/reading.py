"""Stops at the door what a route would ignore, or a database could not hold."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja.errors import HttpError
from ninja.parser import Parser
from pydantic import BaseModel

from project.api import errors
from project.documents import limits
from project.documents.diagnostics import did_you_mean

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Body(BaseModel, extra="forbid"):
    """The base of what a route is sent."""


class StrictJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = json.loads(request.body, object_pairs_hook=_without_repeats)
        except UnicodeError:
            raise HttpError(400, "The body is not text in UTF-8.") from None
        except json.JSONDecodeError as error:
            raise HttpError(400, f"The body is not JSON. {error}") from None
        except ValueError:
            raise HttpError(422, "The body has a number with too many digits.") from None
        except RecursionError:
            raise HttpError(422, limits.TOO_DEEP) from None
        if not isinstance(body, dict | None):
            raise HttpError(422, "The body must be a JSON object.")
        _check(body, ())
        return body


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise HttpError(422, f'The body has the key "{key[:100]}" twice in one object.')
    return found


def _check(value: Any, place: tuple[str | int, ...]) -> None:
    if isinstance(value, dict | list):
        if len(place) > limits.DEPTH:
            raise HttpError(422, limits.TOO_DEEP)
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            _check(key, place)
            _check(each, (*place, key))
    elif fault := _fault_of(value):
        raise HttpError(422, f"{'.'.join(map(str, place)) or 'body'}: {fault}")


def _fault_of(value: object) -> str:
    match value:
        case str() if _NOT_TEXT.search(value):
            return "Text cannot hold a NUL, or half of a surrogate pair."
        case int() if value.bit_length() > 63:
            return "The number is too large."
        case float() if not math.isfinite(value):
            return "A number must be finite."
    return ""


def ignoring_nothing(run: Any) -> Callable[..., HttpResponse]:
    """Wraps an operation's `run`. Unchecked, a misspelt `?dry_run=` would make a real run."""
    models = {each.__ninja_param_source__: each for each in run.__self__.models}
    known = list(models["query"].__ninja_flatten_map__) if "query" in models else []

    @wraps(run)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            fault = "The address cannot hold a NUL."
        elif unknown := [name for name in request.GET if name not in known]:
            fault = f'The route takes no "{unknown[0][:100]}".{did_you_mean(unknown[0], known)}'
        elif "body" not in models and request.body.strip() not in (b"", b"{}", b"null"):
            fault = "The route takes no body."
        else:
            return run(request, **arguments)
        return errors.respond(request, HttpError(422, fault))

    return checked
