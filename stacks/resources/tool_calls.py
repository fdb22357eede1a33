"""The names by which a script, or a hook of cfn-hup, asks the cfn tools for metadata."""

import re
from collections import defaultdict
from typing import Final

# cfn-signal reads no metadata, and its -r is a reason.
_TOOL: Final = re.compile(r"cfn-(?:init|get-metadata)(?:\.exe)?(?![\w.-])")
_SUBSTITUTION: Final = re.compile(r"\((?:[^()\n]|\([^()\n]*+\))*+\)|`[^`\n]*+`")
_CALL: Final = re.compile(
    rf"{_TOOL.pattern}((?:{_SUBSTITUTION.pattern}|[<>]&|&>|(?! #)[^\n;&|()`])*+)"
)
_RESOURCE: Final = re.compile(r"""(?<![^\s'"])(?:--resource|-v?r)[\s=\\'"]*+(\$\{?!?)?([\w-]+)""")
_HOOK: Final = re.compile(r"(?i:path\s*+[=:]\s*+Resources)\.([\w-]+)")
_CONTINUED: Final = re.compile(r"\\ *+\r?\n")
_VARIABLE: Final = re.compile(r"\$\{?!?(\w+)\}?")
_ASSIGNMENT: Final = re.compile(
    rf"""\b(\w++)=("[^"\n]*+"|'[^'\n]*+'|(?:{_SUBSTITUTION.pattern}|[^\s;])*+)"""
)
_LOOP: Final = re.compile(r"\bfor (\w+) in ([^;\n]*+)")


def resources_named(text: str) -> set[str]:
    """An option counts only in a tool's own command: `cp -r app /srv` must not hand the node
    the metadata of a resource called "app"."""
    named = set(_HOOK.findall(text))
    if not _TOOL.search(text):
        return named
    text = _CONTINUED.sub(" ", text)
    values = _variables(text)
    arguments = _arguments(text, values)
    for mark, word in set(_RESOURCE.findall(arguments)):
        named.update(re.findall(r"[\w-]+", values.get(word, "")) if mark else [word])
    return named


def _variables(script: str) -> dict[str, str]:
    """All that the script itself gives to each."""
    given = defaultdict(list)
    for name, value in (*_ASSIGNMENT.findall(script), *_LOOP.findall(script)):
        given[name].append(_SUBSTITUTION.sub("", value))
    return {name: " ".join(each) for name, each in given.items()}


def _arguments(script: str, values: dict[str, str]) -> str:
    """Those of every call. A variable may hold the tool, or some of its options."""
    if tools := {name for name, value in values.items() if _TOOL.search(value)}:
        script = _VARIABLE.sub(lambda use: "cfn-init" if use[1] in tools else use[0], script)
    written = _SUBSTITUTION.sub("", "; ".join(_CALL.findall(script)))
    return "; ".join([written, *(values.get(name, "") for name in {*_VARIABLE.findall(written)})])
