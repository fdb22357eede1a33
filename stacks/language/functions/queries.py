"""The yaql function."""

import collections.abc
import json
import math
import threading
import time
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, Final

import yaql
from yaql.language import conventions, exceptions

from project.documents.diagnostics import Diagnostic
from project.documents.document import Place
from stacks.language import limits
from stacks.language.compiler import Compiler
from stacks.language.expressions import Call, Expression, Misuse, Site, Unproven
from stacks.language.functions.forms import expect, keyed
from stacks.language.functions.query_guards import ALLOWANCE, Allowance, GuardedContext
from stacks.language.limits import PastLimit
from stacks.language.values import Value

if TYPE_CHECKING:
    from stacks.language.scope import Scope

_LONGEST_EXPRESSION: Final = 50_000
_PARSER_LOCK: Final = threading.Lock()


def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
    keyed("expression", optional=("data",))(raw)
    call = Call(site, _evaluate, compiler.compile(raw, site.place), scoped=True)
    if compiler.is_call(raw["expression"]):
        return call
    compiler.query_text.admit(site.place.document)
    expression = expect(raw["expression"], str, "its expression")
    compiler.unproven.append(query := Unproven(call, cache(partial(_fault_in, expression, site))))
    return query


def _fault_in(expression: str, site: Site) -> Diagnostic | None:
    try:
        _parse(expression)
    except Misuse as fault:
        return site.place.error(fault.sentence(site.name))
    return None


@lru_cache(maxsize=256)
def _parse(expression: str) -> Any:
    if len(expression) > _LONGEST_EXPRESSION:
        raise Misuse(
            f"has an expression longer than the limit of {_LONGEST_EXPRESSION:,} characters"
        )
    with _PARSER_LOCK:
        try:
            return _engine()(expression)
        except (exceptions.YaqlException, ValueError, RecursionError) as fault:
            raise Misuse("cannot parse its expression", str(fault)[:200]) from None


def _evaluate(arguments: dict[str, Value], scope: "Scope", place: Place) -> Value:
    expression = expect(arguments.get("expression"), str, "its expression")
    context, started = _context().create_child_context(), time.thread_time()
    left = limits.TOTAL_YAQL_SECONDS - scope.run.yaql_seconds
    ALLOWANCE.set(allowance := Allowance(started + min(limits.YAQL_SECONDS, left)))
    try:
        allowance.check_time()
        return _as_json(_parse(expression).evaluate({"data": arguments.get("data", {})}, context))
    except (exceptions.CollectionTooLargeException, exceptions.MemoryQuotaExceededException):
        message = (
            f"The expression is past the limit of {limits.YAQL_ITEMS:,} items or of its memory."
        )
        raise PastLimit(message) from None
    except (PastLimit, Misuse):
        raise
    except Exception as fault:  # Each of Python's operators and methods can fail in there.
        raise Misuse("failed", f"{type(fault).__name__}: {fault}"[:200]) from None
    finally:
        scope.run.yaql_seconds += time.thread_time() - started


def _as_json(value: Any) -> Value:
    if isinstance(value, collections.abc.Mapping):
        return {
            key if isinstance(key, str) else json.dumps(key): _as_json(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(item) for item in value]
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%S.%f")
    if (
        value is None
        or isinstance(value, str | int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    raise TypeError("the result is not a JSON value")


@cache
def _engine() -> Any:
    options = {"yaql.limitIterators": limits.YAQL_ITEMS, "yaql.memoryQuota": limits.CHARACTERS}
    return yaql.YaqlFactory().create(options)


@cache
def _context() -> Any:
    root = GuardedContext(convention=conventions.CamelCaseConvention())
    return yaql.create_context(context=root, yaqlized=False)
