"""The options INPUTS, apart from what reads the files, which is slow to import."""

from argparse import ArgumentParser, ArgumentTypeError

from project.shell.verbs import pair


def _url_pair(text: str) -> tuple[str, str]:
    url, _, file = text.rpartition("=")  # A URL may hold "=" too.
    if not (url and file):
        raise ArgumentTypeError("it must be like URL=FILE")
    return url, file


def inputs(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-p",
        "--parameter",
        type=pair,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="may be repeated",
    )
    add(
        "-e",
        "--environment",
        action="append",
        default=[],
        metavar="FILE",
        help="a Heat environment, or a parameter file of the AWS CLI",
    )
    add(
        "--map",
        type=_url_pair,
        action="append",
        default=[],
        metavar="URL=FILE",
        help="give a URL's content",
    )
    add("--fetch", action="store_true", help="fetch the public URLs that the template names")
    add(
        "--root", metavar="DIR", help="the folder that holds all its files; default: the template's"
    )
    add("--entry", metavar="NAME", help="the main template of a zip")
