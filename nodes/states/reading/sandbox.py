"""Jinja's sandbox, narrowed to filters and methods whose cost is known, and metered."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Final

from jinja2 import StrictUndefined, Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment, safe_range
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from nodes.states.reading import salt
from nodes.states.reading.meter import ITEM, Meter, defined
from nodes.states.reading.secrecy import Secrecy
from project.documents.diagnostics import did_you_mean

_FILTERS: Final = """abs batch capitalize center count d default dictsort first float format groupby
    indent int items join last length list lower map max min reject rejectattr replace reverse
    round select selectattr sort string sum title trim truncate unique upper""".split()  # noqa: SIM905
_METHODS: Final = """append capitalize copy count endswith extend find format get index insert
    isalnum isalpha isdigit items join keys ljust lower lstrip partition pop remove removeprefix
    removesuffix replace rjust rpartition rsplit rstrip setdefault split splitlines startswith
    strip title update upper values zfill grouper list""".split()  # noqa: SIM905


class Variables(Namespace):
    def __repr__(self) -> str:
        return "<namespace>"  # What it holds has not been weighed.


class Sandbox(SandboxedEnvironment):
    """For one rendering."""

    intercepted_binops = frozenset(("*", "**", "%", "+"))

    def __init__(self, secrecy: Secrecy) -> None:
        super().__init__(
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            optimized=False,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        self.meter, self.secrecy = Meter(), secrecy
        self.source = (1, False)
        """The line of what was last printed, and whether that was the file's own text."""
        self.own_text = ""
        """The last of that. What a `filter` or `call` block puts out is something else."""
        self.globals = {"range": safe_range, "dict": dict, "namespace": Variables}
        offered = {name: self.filters[name] for name in _FILTERS} | salt.FILTERS
        self.offered = {name: self._metered(name, each) for name, each in offered.items()}
        # A filter that takes the context is never run while the template is compiled.
        self.filters = self.offered | {
            "(weigh)": pass_context(lambda _, value: self.meter.weigh(value)),
            "(turns)": pass_context(lambda _, items: self._turns(self._items(items))),
            "(slice)": pass_context(lambda _, given: self._slice(*given)),
            "(concat)": pass_context(lambda _, parts: self._concat(parts)),
            "(print)": pass_context(lambda _, *given: self._print(*given)),
        }

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        is_offered = attr in _METHODS or isinstance(obj, LoopContext | Variables)
        return is_offered and super().is_safe_attribute(obj, attr, value)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self._explained(super().getattr(obj, attribute), obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        value = super().getitem(obj, argument)
        # A filter's `attribute` can reach what a namespace or a loop holds, which is not weighed.
        self.meter.weigh(value if isinstance(obj, Variables | LoopContext) else None)
        if isinstance(obj, str):
            self.secrecy.derive(value, obj)
        return self._explained(value, obj, argument)

    def call_test(self, name: str, value: Any, args: Any = None, *more: Any, **named: Any) -> Any:
        self.meter.weigh((args, more))
        return super().call_test(name, value, args, *more, **named)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if wrapper := super().wrap_str_format(value):
            vars(wrapper)["__self__"] = value.__self__
        return wrapper

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self.meter.foresee(operator, left, right)
        return self.secrecy.derive(super().call_binop(context, operator, left, right), left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.meter.pay(ITEM)
        owner = None if isinstance(function, Undefined) else getattr(function, "__self__", None)
        if isinstance(owner, str | list | tuple):
            if (name := function.__name__) != "append":
                self.meter.weigh(owner)
            given = [value for key, value in kwargs.items() if not key.endswith("_vars")]
            self.meter.foresee(name, owner, *args, *given)
        result = super().call(context, function, *args, **kwargs)
        if isinstance(owner, str):
            self.secrecy.derive(result, owner, args, given)
        return self.meter.weigh(result) if isinstance(owner, dict) else result

    def _metered(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        skipped = int(hasattr(function, "jinja_pass_arg"))

        @wraps(function)
        def metered(*args: Any, **kwargs: Any) -> Any:
            operands = self.meter.weigh((*args[skipped:], *kwargs.values()))
            self.meter.foresee(name, *operands)
            result = function(*args, **kwargs)
            if isinstance(result, Iterator):  # Only what is written out can be weighed.
                result = [self.meter.weigh(item) for item in self._turns(result)]
            else:
                self.meter.weigh(result)
            self.secrecy.derive(str(result) if name in ("int", "float") else result, operands)
            return result

        return metered

    def _explained(self, value: Any, obj: Any, key: Any) -> Any:
        if isinstance(value, Undefined) and isinstance(obj, dict) and key not in obj:
            return Missing(obj=obj, name=str(key))
        return value

    def _items(self, items: Any) -> Any:
        return self.secrecy.derive(list(items), items) if isinstance(items, str) else items

    def _slice(self, whole: Any, *bounds: Any) -> Any:
        part = self.meter.weigh(whole[slice(*bounds)])
        return self.secrecy.derive(part, whole) if isinstance(whole, str) else part

    def _concat(self, parts: list[Any]) -> str:
        return self.secrecy.derive("".join(map(str, parts)), parts)

    def _turns(self, items: Any) -> Iterator[Any]:
        for item in items:
            self.meter.pay(ITEM)
            yield item

    def _print(self, value: Any, line: int, is_text: bool) -> str:
        self.source, self.own_text = (line, is_text), value if is_text else ""
        return str(defined(self.meter.weigh(value)))


class Missing(StrictUndefined):
    """A key that a map lacks. The suggestion is only looked for once that is an error."""

    __slots__ = ()

    @property
    def _undefined_message(self) -> str:
        name, keys = str(self._undefined_name), self._undefined_obj
        if "pillar.get" in keys:
            return f'Of Salt\'s functions there is only "pillar.get", not "{name}".'
        return f'There is no setting or key "{name}".{did_you_mean(name, map(str, keys))}'


class Metering(NodeTransformer):
    """Rewrites a template so that its loops, operands and output pass through the meter."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("(turns)", _through("(weigh)", node.iter))
            # A recursive loop's inner turns do not come from that iterator.
            node.body.insert(
                0, nodes.ExprStmt(_through("(weigh)", nodes.Const(" ", lineno=node.lineno)))
            )
            node.test = node.test and _through("(weigh)", node.test)
        elif isinstance(node, nodes.Output):
            node.nodes = [_printed(each) for each in node.nodes]
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            bounds = (node.arg.start, node.arg.stop, node.arg.step)
            given = [node.node, *(each or nodes.Const(None) for each in bounds)]
            return _through("(slice)", nodes.List(given, lineno=node.lineno))
        elif isinstance(node, nodes.Concat):
            _weigh_operands(node)
            return _through("(concat)", nodes.List(node.nodes, lineno=node.lineno))
        elif not isinstance(node, nodes.And | nodes.Or):
            _weigh_operands(node)
        return node


_OPERANDS: Final[dict[type[nodes.Node], tuple[str, ...]]] = {
    nodes.BinExpr: ("left", "right"),
    nodes.Call: ("args", "dyn_args", "dyn_kwargs"),
    nodes.Compare: ("expr",),
    nodes.Concat: ("nodes",),
    nodes.Getitem: ("arg",),
    nodes.Keyword: ("value",),
    nodes.Operand: ("expr",),
    nodes.Pair: ("key",),
    nodes.Test: ("node", "args", "dyn_args", "dyn_kwargs"),
}


def _weigh_operands(node: nodes.Node) -> None:
    for field in next((names for kind, names in _OPERANDS.items() if isinstance(node, kind)), ()):
        if isinstance(operand := getattr(node, field), list):
            setattr(node, field, [_through("(weigh)", each) for each in operand])
        elif operand is not None:
            setattr(node, field, _through("(weigh)", operand))


def _printed(node: nodes.Expr) -> nodes.Expr:
    if is_text := isinstance(node, nodes.TemplateData):
        node = nodes.Const(vars(node)["data"], lineno=node.lineno)
    return _through("(print)", node, node.lineno, is_text)


def _through(name: str, node: nodes.Node, *constants: object) -> nodes.Filter:
    given = [nodes.Const(each) for each in constants]
    return nodes.Filter(node, name, given, [], None, None, lineno=node.lineno)
