"""The four command lines, with the options of AWS's and Heat's tools."""

import argparse
import json
import os
import sys
from contextlib import suppress
from typing import Any

from . import common, hup, init, signals
from .common import Fault, as_text, log, metadata_of, private, value_at

# A node is known by its token, and has one place to ask.
NEEDLESS = ("--region", "--role", "--access-key", "--secret-key", "--credential-file", "--url")


def _parser(tool: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(tool, description=f"Stackyard's own {tool}.")
    add = parser.add_argument
    add("-v", "--verbose", action="store_true")
    if tool == "cfn-hup":
        add("-c", "--config")
        add("-f", "--no-daemon", action="store_true")
        add("--run-hooks", action="store_true", help="Those whose metadata has changed.")
        return parser
    add(*NEEDLESS, "-f", "-u", help="Accepted, and not needed.", metavar="X")
    add("--http-proxy")
    add("--https-proxy")
    if tool == "cfn-signal":
        add("handle", nargs="?")
        add("--stack")
        add("--resource")
        add("-s", "--success", default="true")
        add("-e", "--exit-code", "--exit_code", "--exit", type=int)
        add("-r", "--reason", default="")
        add("-d", "--data", default="")
        add("-i", "--id")
        return parser
    add("-s", "--stack")
    add("-r", "--resource")
    add(*(("-c", "--configsets") if tool == "cfn-init" else ("-k", "--key")), dest="which")
    return parser


def _joined(arguments: "list[str]") -> "list[str]":
    """A value may start with a dash, as a key's text does. argparse takes that only after =."""
    long = {"-d": "--data", "--data": "--data", "--reason": "--reason", "-r": "--reason"}
    rest = iter(arguments)
    return [f"{long[each]}={next(rest, '')}" if each in long else each for each in rest]


def _metadata(options: Any) -> Any:
    return metadata_of(options.stack, options.resource or common.read_stack()["self"])


def _init(options: Any) -> None:
    failure = common.STATE / "failure"
    with suppress(OSError):
        failure.unlink()
    try:
        sets = [name.strip() for name in (options.which or "default").split(",")]
        init.apply(_metadata(options), sets)
    except Fault as fault:
        if os.access(common.STATE, os.W_OK):
            with private(failure, "w") as file:  # For cfn-signal to pass on.
                file.write(f"cfn-init: {fault}")
            log("cfn-init", f"Error: {fault}")
            sys.exit(1)
        raise


def _get_metadata(options: Any) -> None:
    value = value_at(_metadata(options), options.which)
    if value is None:
        raise Fault(f'The metadata has no "{options.which}".')
    print(json.dumps(value, indent=4) if isinstance(value, dict) else as_text(value))


def _hup(options: Any) -> None:
    if options.run_hooks:
        hup.run_hooks()
    else:
        hup.start(options.config)


TOOLS = {
    "cfn-init": _init,
    "cfn-signal": signals.send,
    "cfn-hup": _hup,
    "cfn-get-metadata": _get_metadata,
}


def main() -> None:
    tool, *arguments = sys.argv[1:]
    options = _parser(tool).parse_args(_joined(arguments) if tool == "cfn-signal" else arguments)
    for name in ("http_proxy", "https_proxy"):
        if getattr(options, name, None):
            os.environ[name] = getattr(options, name)
    # Under cloud-init there may be no locale, and then Python 3.6 prints only ASCII.
    sys.stdout = open(1, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
    try:
        TOOLS[tool](options)
    except (Fault, OSError) as fault:
        sys.exit(f"{tool}: {fault}")
