"""Lists of commands and of verbs, for `--help`."""

import shutil
import textwrap
from collections.abc import Mapping


def menu(usage: str, about: str, topics: Mapping[str, Mapping[str, str]]) -> str:
    """`topics` holds the help of each name."""
    width = max(shutil.get_terminal_size().columns - 1, 40)
    margin = max(len(name) for names in topics.values() for name in names) + 4
    lines = [f"usage: {usage} [ARGUMENTS]", "", textwrap.fill(about, width)]
    for topic, names in topics.items():
        lines += "", topic
        for name, words in names.items():
            first = f"  {name}".ljust(margin)
            lines += textwrap.wrap(
                words, width, initial_indent=first, subsequent_indent=" " * margin
            )
    return "\n".join([*lines, "", f"`{usage} --help` says more."])
