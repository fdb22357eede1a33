"""Runs a file's Jinja, and remembers which of its lines each line of the result came from."""

import copy
import re
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Final

from jinja2 import TemplateError, TemplateSyntaxError, UndefinedError, nodes

from nodes.states.reading import salt
from nodes.states.reading.meter import TooMuch
from nodes.states.reading.sandbox import Metering, Sandbox
from nodes.states.reading.secrecy import Secrecy
from project.documents import limits
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity, did_you_mean
from project.documents.document import decode

CHARACTERS: Final = 1_000_000
TOKENS: Final = 20_000

_JINJA: Final = re.compile(r"\{[{%#]")
_RENDERERS: Final = re.compile(r"#![ \t]*([a-z][\w|. \t-]*)")
_LINE: Final = re.compile(r"(?<=from line )\d+|(?<=also on line )\d+|(?<=\. Line )\d+")
_OTHER_FILES: Final = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.Block)


@dataclass(frozen=True)
class Rendering:
    text: str
    lines: Sequence[int] = ()
    """For each line of the text, the line as written. Empty where they are the same."""

    def line_of(self, line: int) -> int:
        return self.lines[min(line, len(self.lines)) - 1] if self.lines else line

    def as_written(self, diagnostic: Diagnostic) -> Diagnostic:
        return replace(
            diagnostic,
            position=diagnostic.position._replace(line=self.line_of(diagnostic.position.line)),
            message=_LINE.sub(lambda found: str(self.line_of(int(found[0]))), diagnostic.message),
        )


def render(file: str, content: bytes, pillar: dict[str, Any], secrecy: Secrecy) -> Rendering:
    text = decode(file, content)
    if not text.strip():
        raise _refusal(file, 1, "The file is empty.")
    if len(text) > CHARACTERS:
        raise _refusal(file, 1, f"The file is longer than the limit of {CHARACTERS:,} characters.")
    if not (_wants_jinja(file, text) and _JINJA.search(text)):
        return Rendering(text)
    sandbox, pillar = Sandbox(secrecy), copy.deepcopy(pillar)
    names = {"pillar": pillar, "salt": salt.functions(pillar)}
    try:
        tree = _parse(sandbox, text)
        if faults := list(_not_offered(file, tree, sandbox)):
            raise Refusal(*faults)
        template = sandbox.from_string(Metering().visit(tree).set_environment(sandbox))
        return _gather(file, sandbox, template.generate(names))
    except Refusal:
        raise
    except TemplateSyntaxError as fault:
        raise _refusal(file, fault.lineno, f"This is not valid Jinja: {fault.message}") from None
    except Exception as fault:  # A template can raise whatever Python's operators do.
        frames = traceback.walk_tb(fault.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
        raise _refusal(file, lines[-1] if lines else 1, _explain(fault, text)) from None


def _wants_jinja(file: str, text: str) -> bool:
    first = _RENDERERS.match(text)
    renderers = re.findall(r"[\w.-]+", first[1]) if first else ["jinja", "yaml"]
    if not set(renderers) <= {"jinja", "yaml", "json", "yaml_jinja", "json_jinja"}:
        message = 'The only renderers are "jinja", "yaml" and "json".'
        raise Refusal(Diagnostic(Severity.UNSUPPORTED, Position(file), message))
    return any("jinja" in each for each in renderers)


def _parse(sandbox: Sandbox, text: str) -> nodes.Template:
    tokens = (token for token in sandbox.lex(text) if token[1] != "whitespace")
    if next(islice(tokens, TOKENS, None), None):
        raise TooMuch(f"its Jinja, which is {TOKENS:,} words and signs")
    return sandbox.parse(text)


def _not_offered(file: str, tree: nodes.Template, sandbox: Sandbox) -> Iterator[Diagnostic]:
    for node in tree.find_all((*_OTHER_FILES, nodes.EvalContextModifier, nodes.Filter)):
        if isinstance(node, nodes.EvalContextModifier):
            message = "A state file is not HTML, so it has no autoescape."
        elif not isinstance(node, nodes.Filter):
            message = "A state file stands alone: it cannot include, import or extend another."
        elif node.name not in sandbox.offered:
            hint = did_you_mean(node.name, sandbox.offered)
            message = f'There is no filter "{node.name}" here.{hint}'
        else:
            continue
        yield Diagnostic(Severity.UNSUPPORTED, Position(file, node.lineno), message)


def _gather(file: str, sandbox: Sandbox, pieces: Iterator[str]) -> Rendering:
    """A line belongs to the first piece that puts more than spaces on it."""
    texts, lines, is_blank, size = [], [1], True, 0
    for piece in pieces:
        if (size := size + len(piece)) > CHARACTERS:
            raise TooMuch(f"its output, which is {CHARACTERS:,} characters")
        if limits.SURROGATE.search(piece):
            raise _refusal(file, sandbox.source[0], limits.HALF_A_CHARACTER)
        line, is_text = sandbox.source
        texts.append((piece, piece == sandbox.own_text))
        first, *others = piece.split("\n")
        if is_blank:
            lines[-1] = line
        lines += (line + count * is_text for count in range(1, len(others) + 1))
        is_blank = not others[-1].strip() if others else is_blank and not first.strip()
    sandbox.secrecy.note_output(texts)
    return Rendering("".join(piece for piece, _ in texts), lines)


def _explain(fault: Exception, text: str) -> str:
    if isinstance(fault, RecursionError | SyntaxError | MemoryError):
        return "The template nests or calls itself too deeply."
    if isinstance(fault, UndefinedError) and (
        found := re.fullmatch(r"'(\w+)' is undefined", str(fault))
    ):
        known = {"pillar", "salt", *re.findall(r"\b(?:set|for|macro) +(\w+)", text)} - {found[1]}
        return f'"{found[1]}" is not defined.{did_you_mean(found[1], known)}'
    return str(fault) if isinstance(fault, TemplateError) else f"The template failed: {fault}"


def _refusal(file: str, line: int, message: str) -> Refusal:
    message = message.encode(errors="backslashreplace").decode()
    message += "" if message.endswith((".", "?")) else "."
    return Refusal(Diagnostic(Severity.ERROR, Position(file, line), message))
