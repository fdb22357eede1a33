"""A YAML or JSON file as plain values, and places in it."""

import json
import math
import re
from functools import cached_property
from typing import Any, Final, TypeAlias

import yaml

from project.documents import limits
from project.documents.diagnostics import Diagnostic, LimitReached, Position, Refusal, Severity
from project.documents.outline import Outline, json_tokens, yaml_tokens
from project.documents.yaml_values import YamlBuilder, YamlFault

Path: TypeAlias = tuple[str | int, ...]

_ESCAPED_SURROGATE: Final = re.compile(r"\\u[dD][89a-fA-F]")
_LINE_BREAK: Final = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # As YAML counts lines.
_ANCHOR: Final = re.compile(r"^&\S+ +")
_LIKELY_CAUSES: Final = {
    r"^```": "a Markdown fence, which is no part of the file",
    r"^ *[:-]?\xa0|:\xa0": "a no-break space, as text copied from a page often does",
    r"\A\s*/[/*]": "a comment, which JSON cannot have",
}


def decode(file: str, data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, without its byte order mark."""
    if len(data) > limits.FILE_BYTES:
        raise LimitReached(Diagnostic(Severity.ERROR, Position(file), limits.TOO_LARGE))
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as fault:
        position = Position(file, data.count(b"\n", 0, fault.start) + 1)
        message = "This is not UTF-8 or UTF-16 text. Save the file as UTF-8."
        raise Refusal(Diagnostic(Severity.ERROR, position, message)) from None


def finite_float(text: str) -> float | str:
    """JSON cannot write infinity, so a number as large as 1e999 stays text."""
    return number if math.isfinite(number := float(text)) else text


class Document:
    """Raises Refusal when the bytes cannot be read. Keys are always text, and so are dates."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file = file
        self.first_short_form: Position | None = None
        """Where a tag such as !Ref first stands for a map of one key."""
        self.size = 0
        """How many values it holds."""
        self._text = decode(file, data)
        self._is_json = False
        self._has_duplicates = False
        self.data: Any = self._parse()

    @property
    def root(self) -> "Place":
        return Place(self, ())

    @property
    def warnings(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                Severity.WARNING,
                Position(self.file, *later),
                f'The key "{key}" is also on line {earlier[0]}. This later value wins.',
            )
            for key, earlier, later in (self.outline.duplicates if self._has_duplicates else ())
        ]

    def position(self, path: Path, *, on_key: bool) -> Position:
        return Position(self.file, *self.outline.find(path, key=on_key))

    def written_at(self, path: Path, *, on_key: bool) -> str:
        """The line from where a scalar is typed, which for an alias is after its anchor."""
        point = self.outline.find(path, key=on_key)
        line, column = self.outline.aliased.get(point, point)
        return _ANCHOR.sub("", "".join(self._lines[line - 1 : line])[column - 1 :])

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE_BREAK.split(self._text)

    @cached_property
    def outline(self) -> Outline:
        return Outline((json_tokens if self._is_json else yaml_tokens)(self._text))

    def _parse(self) -> Any:
        if not self._text.lstrip().startswith(("{", "[")):
            return self._parse_yaml()
        try:
            return self._parse_json()
        except json.JSONDecodeError as fault:
            not_json = self._refusal(
                f"This is not valid JSON: {fault.msg}.", fault.lineno, fault.colno
            )
        try:
            return self._parse_yaml()  # YAML's flow style starts in the same way.
        except LimitReached:
            raise
        except Refusal:
            raise not_json from None

    def _parse_json(self) -> Any:
        # Counting first keeps a file of millions of empty maps from being built at all.
        if self._text.count("{") + self._text.count("[") > 2 * limits.VALUES:
            raise self._refusal(limits.TOO_MANY_VALUES)
        try:
            data = json.loads(
                self._text,
                strict=False,
                object_pairs_hook=self._json_map,
                parse_constant=str,
                parse_float=finite_float,
            )
            self._check_size(data)
            if _ESCAPED_SURROGATE.search(self._text):
                json.dumps(data, ensure_ascii=False).encode()
        except json.JSONDecodeError:
            raise
        except RecursionError:
            raise self._refusal(limits.TOO_DEEP) from None
        except UnicodeEncodeError:
            raise self._refusal(limits.HALF_A_CHARACTER) from None
        except ValueError:
            raise self._refusal("A number has too many digits.") from None
        self._is_json = True
        return data

    def _json_map(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        items = dict(pairs)
        if len(items) != len(pairs):
            self._has_duplicates = True
        return items

    def _parse_yaml(self) -> Any:
        builder = YamlBuilder(self._text)
        try:
            data = builder.build()
        except YamlFault as fault:
            raise self._refusal(str(fault), fault.line, fault.column) from None
        except yaml.MarkedYAMLError as fault:
            located = YamlFault(_explain(fault, self._text), fault.problem_mark)
            raise self._refusal(str(located), located.line, located.column) from None
        except yaml.reader.ReaderError as fault:
            line = self._text.encode().count(b"\n", 0, fault.position) + 1
            raise self._refusal(f"This is not valid YAML: {fault.reason}.", line) from None
        except UnicodeDecodeError:
            raise self._refusal("This is not valid YAML: a tag is not text.") from None
        self._has_duplicates, self.size = builder.has_duplicates, builder.count
        if mark := builder.first_short_form:
            self.first_short_form = Position(self.file, mark.line + 1, mark.column + 1)
        if builder.has_aliases:
            self._check_size(data)
        return data

    def _check_size(self, data: Any) -> None:
        level, count, characters = [data], 0, 0
        for _ in range(limits.DEPTH + 1):
            count += len(level)
            if count > limits.VALUES:
                raise self._refusal(limits.TOO_MANY_VALUES)
            below: list[Any] = []
            for item in level:
                if type(item) is dict:
                    below += item.values()
                elif type(item) is list:
                    below += item
                elif type(item) is str:
                    characters += len(item)
            if characters > limits.BUNDLE_BYTES:
                raise self._refusal(f"{limits.TOO_LARGE} Its aliases count as written out.")
            if not (level := below):
                self.size = max(self.size, count)
                return
        raise self._refusal(limits.TOO_DEEP)

    def _refusal(self, message: str, line: int = 1, column: int = 1) -> Refusal:
        past_limit = message.startswith((limits.TOO_DEEP, limits.TOO_MANY_VALUES, limits.TOO_LARGE))
        diagnostic = Diagnostic(Severity.ERROR, Position(self.file, line, column), message)
        return LimitReached(diagnostic) if past_limit else Refusal(diagnostic)


def _explain(fault: yaml.MarkedYAMLError, text: str) -> str:
    # libyaml looks ahead, so it may see the depth first.
    if "maximum nesting depth" in str(fault.problem):
        return limits.TOO_DEEP
    message = f"This is not valid YAML: {fault.problem}"
    if fault.context and fault.context_mark:
        message += f" ({fault.context} from line {fault.context_mark.line + 1})"
    at = fault.problem_mark.index if fault.problem_mark else 0
    if text[at : at + 1] == "\t":
        return f"{message}. YAML is indented with spaces, not tabs."
    for pattern, cause in _LIKELY_CAUSES.items():
        if found := re.search(pattern, text[: at + 3], re.M):
            line = text.count("\n", 0, found.start()) + 1
            return f"{message}. Line {line} has {cause}."
    return f"{message}."


class Place:
    """A path in a document. It is cheap to make; only its position costs time."""

    __slots__ = ("document", "on_key", "path")

    def __init__(self, document: Document, path: Path, on_key: bool = False) -> None:
        self.document = document
        self.path = path
        self.on_key = on_key

    def __truediv__(self, step: str | int) -> "Place":
        return Place(self.document, (*self.path, step))

    def key(self, name: str | int) -> "Place":
        """The place of a key under this one, where `/` gives that of its value."""
        return Place(self.document, (*self.path, name), on_key=True)

    @property
    def position(self) -> Position:
        return self.document.position(self.path, on_key=self.on_key)

    @property
    def written(self) -> str:
        return self.document.written_at(self.path, on_key=self.on_key)

    def error(self, message: str) -> Diagnostic:
        return Diagnostic(Severity.ERROR, self.position, message)

    def unsupported(self, message: str) -> Diagnostic:
        return Diagnostic(Severity.UNSUPPORTED, self.position, message)

    def warning(self, message: str) -> Diagnostic:
        return Diagnostic(Severity.WARNING, self.position, message)
