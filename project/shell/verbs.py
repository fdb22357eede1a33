"""A command with verbs, such as `stack deploy`, and its way of speaking."""

import json
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TextIO, TypeAlias

from django.core.management.base import BaseCommand, CommandParser

from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity, did_you_mean
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network
from project.shell.lines import Line, Lines, Quotable, clean, diagnostic, error
from project.shell.output import put, write
from project.shell.usage import menu

Arguments: TypeAlias = Callable[[ArgumentParser], object]


class Unsuccessful(Exception):
    """The command has said all that there is to say, and exits with 1."""


class Shell:
    """One run of a command."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.sources: Quotable = {}

    @cached_property
    def access(self) -> Access:
        name, networks = self.options.network, {each.name: each for each in Network.objects.all()}
        if name not in networks:
            raise Refused(f'There is no network "{name}".{did_you_mean(name, networks)}')
        return Access.of_shell(networks[name])

    @property
    def stream(self) -> TextIO:
        """For people. With --json it is standard error."""
        return sys.stderr if self.options.json else sys.stdout

    def say(self, *lines: Line) -> None:
        write(lines, self.stream, self.sources)

    def warn(self, *lines: Line) -> None:
        write(lines, sys.stderr, self.sources)

    def answer(self, document: Any, lines: Callable[[Any], Lines], if_none: str = "") -> None:
        """`if_none` goes to standard error, so that an empty list is no lines in a pipe."""
        if self.options.json:
            put(json.dumps(document, indent=2) + "\n", sys.stdout)
        elif if_none and not document:
            self.warn(if_none)
        else:
            self.say(*lines(document))

    def require_a_way_to_ask(self) -> None:
        if not (self.options.yes or sys.stdin.isatty()):
            raise Refused("There is no terminal to ask on. Give --yes to go ahead.")

    def confirm(self, question: str, words: str = "") -> None:
        """For a verb that takes `YES`. The answer must be the `words`, or without them a yes."""
        self.require_a_way_to_ask()
        if self.options.yes:
            return
        put(f"{clean(question)} {'' if words else '[y/N] '}", sys.stderr)
        typed = ""
        try:
            typed = sys.stdin.readline()
        finally:
            if not typed.endswith("\n"):  # Ctrl-C or Ctrl-D
                put("\n", sys.stderr)
        if not (typed.strip() == words.strip() if words else typed.strip().lower() in ("y", "yes")):
            raise Refused("Nothing was changed.")


def argument(*names: str, **options: Any) -> Arguments:
    if not names[0].startswith("-") and "choices" not in options:
        options.setdefault("metavar", names[0].upper())
    if options.get("nargs") == "*":
        options.setdefault("default", [])  # Or argparse names it among the missing.
    return lambda parser: parser.add_argument(*names, **options)


def flag(name: str, words: str) -> Arguments:
    return argument(name, action="store_true", help=words)


YES = flag("--yes", "do not ask")
YAML_FILE = argument("file", metavar="FILE", help="YAML or JSON; - is standard input")


def after_dashes(name: str, shown: str) -> Arguments:
    """The words after `--`, which argparse would add to the verb's other arguments."""
    return lambda parser: vars(parser).update(trailing=(name, shown))


def _path(text: str) -> str:
    """A shell's unset variable must mean neither this folder nor that there is no file."""
    if not text:
        raise ArgumentTypeError("it is empty")
    return text


class VerbParser(CommandParser):
    trailing: tuple[str, str] | None = None

    def add_argument(self, *names: str, **options: Any) -> Action:
        if options.get("metavar") in ("FILE", "KEY_FILE", "PATH", "DIR"):
            options.setdefault("type", _path)
        return super().add_argument(*names, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refuses what is unknown itself, so that the usage shown is the verb's."""
        cut = [*args, "--"].index("--") if self.trailing else len(args)
        options, unknown = super().parse_known_args(args[:cut], namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        if self.trailing:
            name, shown = self.trailing
            if not args[cut + 1 :]:
                self.error(f"it must end with: -- {shown}")
            setattr(options, name, args[cut + 1 :])
        return options, []


def pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError("it must be like KEY=VALUE")
    return key, value


class Verbs:
    def __init__(self, topics: "Mapping[str, Verbs] | None" = None) -> None:
        self.topics = topics or {"Verbs": self}
        self.all: dict[str, tuple[Callable[[Shell], None], Sequence[Arguments]]] = {
            name: each for part in (topics or {}).values() for name, each in part.all.items()
        }

    def __call__(
        self, name: str, *arguments: Arguments
    ) -> Callable[[Callable[[Shell], None]], None]:
        """Declares a verb. The function's docstring is its help."""
        return lambda function: self.all.update({name: (function, arguments)})


class VerbCommand(BaseCommand):
    verbs: ClassVar[Verbs]
    has_network: ClassVar[bool] = True
    chosen = ""
    """If the verb is known, no parser is built for the others."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(
            dest="verb", required=True, metavar="VERB", parser_class=VerbParser
        )
        for name in [self.chosen] if self.chosen else self.verbs.all:
            function, arguments = self.verbs.all[name]
            verb = verbs.add_parser(name, description=function.__doc__)
            for add in arguments:
                add(verb)
            if self.has_network:
                words = "the workspace; default: %(default)s"
                verb.add_argument("--network", default="default", metavar="NAME", help=words)
            verb.add_argument("--json", action="store_true", help="print one JSON document")
            if verb.trailing:
                usage = verb.format_usage().removeprefix("usage: ").rstrip()
                verb.usage = f"{usage} -- {verb.trailing[1]}"

    def overview(self, name: str) -> str:
        topics = {
            topic: {verb: function.__doc__ or "" for verb, (function, _) in part.all.items()}
            for topic, part in self.verbs.topics.items()
        }
        return menu(f"stackyard {name} VERB", self.help, topics)

    def handle(self, *args: Any, **given: Any) -> None:
        shell = Shell(options := Namespace(**given))
        try:
            if self.has_network:
                shell.access  # noqa: B018 - A wrong --network is refused, even if it goes unused.
            self.verbs.all[options.verb][0](shell)
        except Refusal as refusal:
            found = [each.as_json() for each in refusal.diagnostics]
            _refuse(shell, found, *map(diagnostic, found))
        except Refused as refused:
            where = Position(getattr(options, "file", ""))
            found = [Diagnostic(Severity.ERROR, where, str(refused)).as_json()]
            _refuse(shell, found, error(str(refused)))
        except Unsuccessful:
            sys.exit(1)


def _refuse(shell: Shell, diagnostics: list[dict[str, Any]], *lines: Line) -> None:
    shell.answer({"diagnostics": diagnostics}, lambda _: [])
    shell.warn(*lines)
    sys.exit(1)
