"""Reads a state file: Jinja, then YAML, then states. It uses no Django and does no I/O."""

from dataclasses import replace
from typing import Any

from nodes.states.reading.declarations import declarations_in
from nodes.states.reading.entries import OptionCheck, check_options
from nodes.states.reading.linking import link
from nodes.states.reading.misreading import misread
from nodes.states.reading.rendering import Rendering, render
from nodes.states.reading.secrecy import Secrecy
from nodes.states.state import State
from project.documents.diagnostics import Diagnostic, Findings, Refusal, Severity
from project.documents.document import Document
from project.jobs.masking import Masker


def read(
    file_name: str,
    content: bytes,
    pillar: dict[str, Any],
    secrecy: Secrecy | None = None,
    option_check: OptionCheck = lambda _: (),
) -> list[State]:
    """Raises Refusal with every fault, at its line in `content` and without a secret."""
    secrecy = secrecy or Secrecy()
    try:
        rendering = render(file_name, content, pillar, secrecy)
        return _states(file_name, rendering, option_check, secrecy.printed)
    except Refusal as refusal:
        mask, findings = secrecy.for_faults(), Findings()
        for each in sorted(refusal.diagnostics, key=lambda each: each.position):
            findings.add(replace(each, message=mask(each.message)))
        raise Refusal(*findings.diagnostics) from None


def _states(
    file_name: str, rendering: Rendering, option_check: OptionCheck, mask: Masker
) -> list[State]:
    findings, states = Findings(), []
    try:
        document = Document(file_name, rendering.text.encode())
        findings.add(*(_as_error(each) for each in document.warnings))
        declared, faulty = declarations_in(document, findings)
        for each in declared:
            check_options(each.options, option_check, findings)
            if mask(each.state.name) != each.state.name:
                message = f'The name "{each.state.name}" is made of a secret, and names are shown.'
                findings.add(each.named_at.error(message))
        findings.add(*misread(declared))
        states = link(declared, faulty, findings)
    except Refusal as refusal:
        findings.add(*refusal.diagnostics)
    if findings.diagnostics:
        raise Refusal(*map(rendering.as_written, findings.diagnostics))
    return [each.model_copy(update={"line": rendering.line_of(each.line)}) for each in states]


def _as_error(doubled_key: Diagnostic) -> Diagnostic:
    """Letting the later value win would drop a state."""
    message = doubled_key.message.replace("This later value wins.", "It may stand only once.")
    return Diagnostic(Severity.ERROR, doubled_key.position, message)
