from collections.abc import Iterator, Sequence
from typing import Any

from nodes.models import Provider
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.errors import Refused
from stacks import actions
from stacks.checking import findings
from stacks.cli import text
from stacks.cli.base import Shell, Unsuccessful, VerbCommand, Verbs, argument
from stacks.cli.files import Source, inputs
from stacks.language.program import load
from stacks.resources import SCHEMAS

verb = Verbs()


class Command(VerbCommand):
    help = "Check templates."
    verbs = verb


@verb(
    "check",
    argument("files", nargs="+", metavar="FILE", help="a template or a zip"),
    inputs,
    argument("--provider", metavar="NAME", help="also find what this provider cannot honour"),
)
def check(shell: Shell) -> None:
    """Find what is wrong with templates, without deploying them."""
    name = shell.options.provider
    provider = actions.find_provider(shell.access, name) if name else None
    results = [_check(shell, file, provider) for file in shell.options.files]
    shell.answer(results, _lines)
    if any(each["severity"] != "warning" for result in results for each in result["diagnostics"]):
        raise Unsuccessful


def _check(shell: Shell, file: str, provider: Provider | None) -> dict[str, Any]:
    dialect = None
    try:
        source = Source(file, shell.options)
        program = load(source.bundle(), SCHEMAS)
        dialect = program.dialect
        found = list(
            map(source.located, findings(program, dict(shell.options.parameter), provider))
        )
    except Refusal as refusal:
        found = list(refusal.diagnostics)
    except Refused as refused:
        found = [Diagnostic(Severity.ERROR, Position(file), str(refused))]
    return {"file": file, "dialect": dialect, "diagnostics": [each.as_json() for each in found]}


def _lines(results: Sequence[dict[str, Any]]) -> Iterator[str]:
    for result in results:
        yield from list(map(text.diagnostic, result["diagnostics"])) or [f"{result['file']}: ok"]
