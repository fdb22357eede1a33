"""A command with verbs, such as `stack deploy`, and its way of speaking."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, TextIO, TypeAlias

from django.core.management.base import BaseCommand, CommandParser

from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity, did_you_mean
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network

Arguments: TypeAlias = Callable[[ArgumentParser], object]
# A node's output and a template's text must not steer the terminal.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Unsuccessful(Exception):
    """The command has said all that there is to say, and exits with 1."""


class Shell:
    """One run of a command."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        networks = {network.name: network for network in Network.objects.all()}
        if options.network not in networks:
            hint = did_you_mean(options.network, networks)
            raise Refused(f'There is no network "{options.network}".{hint}')
        self.access = Access.of_shell(networks[options.network])

    def say(self, text: str = "") -> None:
        """For people. With --json it goes to standard error."""
        write(text, sys.stderr if self.options.json else sys.stdout)

    def answer(self, document: Any, lines: Callable[[Any], Iterable[str]]) -> None:
        if self.options.json:
            print(json.dumps(document, indent=2))
        elif text := "\n".join(lines(document)):
            write(text, sys.stdout)

    def confirm(self, question: str, expected: Sequence[str] = ("y", "yes")) -> None:
        self.say(question)
        if sys.stdin.readline().strip() not in expected:
            raise Refused("Nothing was changed.")


def write(text: str, stream: TextIO) -> None:
    print(CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), file=stream, flush=True)


def argument(*names: str, **options: Any) -> Arguments:
    return lambda parser: parser.add_argument(*names, **options)


def flag(name: str, words: str) -> Arguments:
    return argument(name, action="store_true", help=words)


def after_dashes(name: str, shown: str) -> Arguments:
    """The words after `--`, which argparse would add to the verb's other arguments."""
    return lambda parser: vars(parser).update(trailing=(name, shown))


class VerbParser(CommandParser):
    trailing: tuple[str, str] | None = None

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.trailing:
            return super().parse_known_args(args, namespace)
        (name, shown), cut = self.trailing, [*args, "--"].index("--")
        options, unknown = super().parse_known_args(args[:cut], namespace)
        if not args[cut + 1 :]:
            self.error(f"it must end with: -- {shown}")
        setattr(options, name, args[cut + 1 :])
        return options, unknown


def pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError("it must be like KEY=VALUE")
    return key, value


class Verbs:
    def __init__(self, *parts: "Verbs") -> None:
        self.all: dict[str, tuple[Callable[[Shell], None], Sequence[Arguments]]] = {
            name: each for part in parts for name, each in part.all.items()
        }

    def __call__(
        self, name: str, *arguments: Arguments
    ) -> Callable[[Callable[[Shell], None]], None]:
        """Declares a verb. The function's docstring is its help."""
        return lambda function: self.all.update({name: (function, arguments)})


class VerbCommand(BaseCommand):
    verbs: ClassVar[Verbs]

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(
            dest="verb", required=True, metavar="VERB", parser_class=VerbParser
        )
        for name, (function, arguments) in self.verbs.all.items():
            verb = verbs.add_parser(name, help=function.__doc__, description=function.__doc__)
            for add in arguments:
                add(verb)
            verb.add_argument("--network", default="default", help="default: %(default)s")
            verb.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **given: Any) -> None:
        options = Namespace(**given)
        try:
            self.verbs.all[options.verb][0](Shell(options))
        except Refusal as refusal:
            _refuse(options, refusal.diagnostics, str(refusal))
        except Refused as refused:
            where = Position(getattr(options, "file", ""))
            _refuse(options, [Diagnostic(Severity.ERROR, where, str(refused))], f"error: {refused}")
        except Unsuccessful:
            sys.exit(1)


def _refuse(options: Namespace, diagnostics: Iterable[Diagnostic], text: str) -> None:
    if options.json:
        print(json.dumps({"diagnostics": [each.as_json() for each in diagnostics]}, indent=2))
    write(text, sys.stderr)
    sys.exit(1)
