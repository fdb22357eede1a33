from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nodes.models import Provider
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.errors import Refused
from project.shell.lines import Styled, diagnostic, status
from project.shell.verbs import Shell, Unsuccessful, VerbCommand, Verbs, argument
from stacks import actions, translations
from stacks.checking import findings
from stacks.cli.files import Source
from stacks.cli.options import inputs
from stacks.language.program import load
from stacks.resources import SCHEMAS

verb = Verbs()


class Command(VerbCommand):
    verbs = verb


@verb(
    "check",
    argument("files", nargs="+", metavar="FILE", help="a template, a zip or a CSAR"),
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


@verb(
    "translate",
    argument("file", metavar="FILE", help="a TOSCA template or a CSAR"),
    inputs,
    argument("--provider", metavar="NAME", help="pick flavors and images from this provider"),
    argument("--output-dir", metavar="DIR", help="write a file for each template, nested ones too"),
)
def translate(shell: Shell) -> None:
    """Print the HOT that a TOSCA template is deployed as."""
    options = shell.options
    provider = actions.find_provider(shell.access, options.provider) if options.provider else None
    source = Source(options.file, options, shell.sources)
    bundle = source.bundle()
    try:
        translation = translations.of_bundle(bundle, dict(options.parameter), provider)
    except Refusal as refusal:
        raise Refusal(*map(source.located, refusal.diagnostics)) from None
    shell.warn(*(diagnostic(source.located(each).as_json()) for each in translation.diagnostics))
    if options.output_dir:
        written = _save(Path(options.output_dir), translation.files)
        shell.answer({"files": written, "nodes": translation.nodes}, lambda each: each["files"])
    else:
        answer = {"template": translation.text, "nodes": translation.nodes}
        shell.answer(answer, lambda each: [each["template"].removesuffix("\n")])
    if any(each.blocks for each in translation.diagnostics):  # Something has been left out.
        raise Unsuccessful


def _save(folder: Path, files: dict[str, str]) -> list[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_text(content, encoding="utf-8")
    except OSError as error:
        raise Refused(f"{error.filename} cannot be written: {error.strerror}.") from None
    return [str(folder / name) for name in files]


def _check(shell: Shell, file: str, provider: Provider | None) -> dict[str, Any]:
    dialect = None
    try:
        source = Source(file, shell.options, shell.sources)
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
        yield from map(diagnostic, result["diagnostics"])
        if not result["diagnostics"]:
            yield Styled(result["file"], ": ", status("ok"))
