"""Finds the main template of a CSAR."""

import re
from collections.abc import Mapping
from typing import Final

from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.documents.document import decode
from project.documents.uploads import locate

META: Final = "TOSCA-Metadata/TOSCA.meta"
_ENTRY: Final = re.compile(r"""^Entry-Definitions:[ \t]*["']?([^"'\r\n]*)""", re.M)


def declared_entry(files: Mapping[str, bytes]) -> str | None:
    """None without a TOSCA.meta. Raises Refusal for one that names no file of the archive."""
    meta = next((name for name in (META, "TOSCA.meta") if name in files), None)
    if meta is None:
        return None
    text = decode(meta, files[meta])
    found = _ENTRY.search(text)
    if found and (entry := locate(found[1].strip())) in files:
        return entry
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    message = f'The file "{found[1]}" is missing.' if found else '"Entry-Definitions" is missing.'
    raise Refusal(Diagnostic(Severity.ERROR, Position(meta, line), message))
