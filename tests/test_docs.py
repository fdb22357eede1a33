"""The manual's links lead somewhere, and its commands exist."""

import functools
import re
import shlex
from pathlib import Path

import pytest
from django.core.management import CommandError, get_commands, load_command_class
from markdown_it import MarkdownIt

from nodes.drivers import DRIVERS
from project.shell.usage import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
CALL = re.compile(r"(?:^(?:\w+=\S+ |\S+/)*|\$\(|\| )(?:stackyard|\./run) (?!COMMAND)(\w.*)")
NOT_DJANGOS = ("test", "bench", "keys generate")
"""`./run` or `project.cli` answers these itself."""

every_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


@functools.cache
def tokens(page):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    titles = [found[i + 1].content for i, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    found = (token.attrGet("href") or token.attrGet("src") for token in tokens(page))
    return [link.partition("#") for link in found if link and "://" not in link]


@functools.cache
def parser_of(name):
    module = name.replace("-", "_")
    return load_command_class(get_commands()[module], module).create_parser("stackyard", name)


def verbs_of(parser):
    return next((each.choices for each in parser._actions if each.dest == "verb"), {})


def calls(page):
    """Each command without the program's name, and whether it is shown whole, to be typed.

    Those are in `sh` blocks. Blocks with no language hold synopses.
    """
    for token in tokens(page):
        if token.type == "code_inline" or (token.type == "fence" and token.info in ("sh", "")):
            for piece in re.split(r"\n| {3,}", token.content.replace("\\\n", "")):
                name, _, rest = piece.partition(" ")
                if call := CALL.search(piece):
                    yield call[1], token.info == "sh"
                elif rest and name in COMMANDS and verbs_of(parser_of(name)):
                    yield piece, False


def parse(call):
    """Raises CommandError for wrong usage."""
    before_redirections = re.split(r" [<>|]|\)", re.sub(r"\$\(.*?\)", "VALUE", call))[0]
    name, *arguments = shlex.split(before_redirections, comments=True)
    parser_of(name).parse_args(arguments)


def unknown_words(call):
    """The verbs and options of a synopsis, or of a mention in the text, that do not exist."""
    name, verbs, *_ = *call.split(), ""
    parser = parser_of(name)
    known = verbs_of(parser)
    asked = verbs.split("|") if known and verbs.islower() and verbs[0] != "-" else []
    options = set(re.findall(r"(?<![\w-])--[a-z-]+", call)) - {"--help"}
    parsers = [known[verb] for verb in asked if verb in known] or [parser]
    lacking = (options - each._option_string_actions.keys() for each in parsers)
    return set(asked).difference(known).union(*lacking)


@every_page
def test_its_links_lead_somewhere(page):
    for path, _, anchor in links(page):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@every_page
def test_its_commands_parse(page, monkeypatch):
    monkeypatch.setitem(DRIVERS, "folders", None)  # The reader of extending.md has added it.
    for call, is_whole in calls(page):
        if call.startswith(NOT_DJANGOS):
            continue
        if is_whole:
            parse(call)
        else:
            assert not unknown_words(call), call


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path, _, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) <= linked


def test_a_wrong_command_would_be_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("`stack undo NAME`, `stackyard up --no`\n```sh\n./run stack show\n```\n")
    (verb, _), (option, _), (whole, is_whole) = calls(page)
    assert (unknown_words(verb), unknown_words(option), is_whole) == ({"undo"}, {"--no"}, True)
    with pytest.raises(CommandError, match="required"):
        parse(whole)
