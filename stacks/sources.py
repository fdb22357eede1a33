"""A bundle's files as text that a viewer may read: with every secret value and default masked."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from project.credentials import without_credentials
from project.documents.diagnostics import Diagnostic, Findings, Refusal
from project.documents.document import Document
from project.jobs.masking import MASK, Masker
from stacks.engine.secrecy import learn_sources, learn_urls
from stacks.language.bundle import Bundle
from stacks.language.environment import Environment
from stacks.language.library import Library, read_template
from stacks.language.parameters import looks_secret
from stacks.language.program import Program
from stacks.language.reading import Reader
from stacks.language.values import Secret, Value, is_secret

LONGEST_QUOTE = 240
WITHHELD = f"{MASK} No template spells out this file's name, so its secrets cannot be found."
_LINE_END = re.compile(r"\r\n|\r|\n")
_KEY = re.compile(r"""([\w-]{1,100})["']?\s?:""")


class Sources:
    def __init__(
        self,
        bundle: Bundle,
        *parameters: Mapping[str, Value],
        mask: Masker | None = None,
        library: Library | None = None,
    ) -> None:
        """Bundles that are shown side by side share a `mask`, and hide each other's secrets."""
        self._files = bundle.files
        self.mask = mask or Masker()
        library = library or Library(bundle.entry, bundle.environments, bundle.files.get)
        self._unread = bundle.files.keys() - library.files.keys()
        self._root = library.root
        self._nodes = library.tosca[0].topology.nodes if library.tosca else {}
        self._all_read = all(library.templates.values()) and not any(
            each.blocks for each in library.findings.diagnostics
        )
        values = [*_written_values(bundle, library), *(v for p in parameters for v in p.items())]
        secret = {name for name, value in values if is_secret(value)} | library.environment.hidden
        for name, value in values:
            if name in secret:
                learn_sources(self.mask, value if is_secret(value) else Secret(value))
        names = [*bundle.files, *library.missing]
        learn_urls(self.mask, names, *library.files.values(), *(value for _, value in values))

    def lines(self, file: str) -> list[str]:
        """Masking keeps their numbers."""
        if file in self._unread:
            return [WITHHELD]
        mask, text = self.mask, self._written(file)
        lines = _LINE_END.split(text.rstrip("\r\n")) if text else []
        if mask.secrets:
            _mask_scalars(lines, mask)
        return [mask(line) for line in lines]

    def quotable_lines(self, file: str) -> list[str]:
        return [
            line if self._all_read else _cut_at_likely_secret(line) for line in self.lines(file)
        ]

    def texts(self) -> dict[str, str]:
        return {self.name(file): "\n".join(self.lines(file)) for file in self._files}

    def unmasked(self) -> dict[str, str]:
        return {self.name(file): self._written(file) for file in self._files}

    def _written(self, file: str) -> str:
        content = self._files.get(file, b"")
        return content.decode(json.detect_encoding(content), errors="replace")

    name = staticmethod(without_credentials)

    def declaration(self, path: str) -> dict[str, Any] | None:
        """Where the main template declares the resource, or the group or stack that holds it."""
        name = path.partition("/")[0]
        # A resource that was translated from TOSCA starts with the name of its node.
        node = max((n for n in self._nodes if f"{name}_".startswith(f"{n}_")), key=len, default="")
        if found := self._nodes.get(node) or (self._root and self._root.body.resources.get(name)):
            position = found.place.position
            lines = list(enumerate(self.lines(position.file), 1))[position.line - 1 :]
            shown = [(number, text[:LONGEST_QUOTE]) for number, text in lines[:2]]
            return {"file": self.name(position.file), "line": position.line, "lines": shown}
        return None

    def quote(self, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The findings, each with its `source` line."""
        # The findings of a plan have lost the credentials in their files' names.
        keys = {self.name(file): file for file in self._files}
        files = {f: self.lines(keys.get(f, f)) for f in {each["file"] for each in findings}}
        quoted = []
        for each in findings:
            line = "".join(files[each["file"]][each["line"] - 1 : each["line"]])
            start = max(each["column"] - LONGEST_QUOTE // 2, 0) if line[LONGEST_QUOTE:] else 0
            line = line if self._all_read else _cut_at_likely_secret(line[: start + LONGEST_QUOTE])
            source = line[start : start + LONGEST_QUOTE]
            file, message = self.name(each["file"]), self.mask(each["message"])
            quoted.append(each | {"file": file, "source": source, "message": message})
        return quoted


def quoted(
    findings: list[Diagnostic], program: Program, *parameters: Mapping[str, Value]
) -> list[dict[str, Any]]:
    """For a bundle that has been read already."""
    sources = Sources(program.bundle, *parameters, library=program.library)
    return sources.quote([each.as_json() for each in findings])


def _written_values(bundle: Bundle, library: Library) -> Iterator[tuple[str, Value]]:
    """Each file is read by itself, since a value that a later file overrides is still there."""
    reader = Reader(Findings())
    for template in filter(None, library.templates.values()):
        if library.tosca:
            topologies = library.tosca[0].topologies.values()
            parameters = [each.parameter for held in topologies for each in held.inputs.values()]
        else:
            if bundle.environments:
                template = read_template(reader, template.place.document)
            parameters = list(template.parameters.values())
        for each in parameters:
            yield each.name, Secret(each.default) if each.secret else each.default
    for file in library.files.keys() & bundle.environments:
        environment = Environment()
        with suppress(Refusal):
            environment.add(reader, Document(file, bundle.files[file]).root, {})
        for name, given in (*environment.parameters.items(), *environment.defaults.items()):
            yield name, given.value


def _mask_scalars(lines: list[str], mask: Masker) -> None:
    """YAML can fold, quote and escape a secret into a spelling that the masker does not know."""
    found: list[tuple[Any, Any]] = []
    with suppress(yaml.YAMLError):
        for token in yaml.scan("\n".join(lines), yaml.CSafeLoader):
            if isinstance(token, yaml.ScalarToken) and _is_respelt(token, lines, mask):
                found.append((token.start_mark, token.end_mark))
    for start, end in reversed(found):
        for number in range(start.line, min(end.line + 1, len(lines))):
            line = lines[number]
            left = start.column if number == start.line else len(line) - len(line.lstrip())
            right = end.column if number == end.line else len(line)
            if left < right:
                lines[number] = line[:left] + MASK + line[right:]


def _is_respelt(scalar: Any, lines: list[str], mask: Masker) -> bool:
    """Whether it is a secret, or holds a URL with one that its lines do not spell out."""
    if scalar.value in mask.secrets:
        return True
    if "://" not in scalar.value:
        return False
    start, end = scalar.start_mark, scalar.end_mark
    written = "\n".join(lines[start.line : end.line + 1])
    if start.line == end.line:
        written = written[start.column : end.column]
    return bool(mask.within(scalar.value) - mask.within(written))


def _cut_at_likely_secret(line: str) -> str:
    """In a file with faults, nobody can be sure which parameters are hidden."""
    for key in _KEY.finditer(line):
        if key[1].lower() in ("default", "parametervalue") or looks_secret(key[1], "string"):
            return f"{line[: key.end()]} {MASK}" if line[key.end() :].strip() else line
    return line
