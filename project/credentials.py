"""The credentials that a URL may carry: before its host, and in its query."""

import json
import re
from collections.abc import Iterable, Iterator

# It may be a mail address. The colons of `${AWS::Region}` and `[::1]` do not end it.
_USER = r"""(?:\{[^\s/{}]*\}|\[[^\s/\[\]]*\]|[^\s/"':])*+"""
_PORT = r"(?:\d{2,5}|\$[A-Z_]+|\$?\{[^/]*\}|%\w+%)[/,;\\]"
_NO_DIGEST = "(?!sha256:)"  # What stands before that of an image is its tag.
# An apostrophe that something follows closely does not end a string.
_UNQUOTED = r"""(?:[^\s"']|(?<!:)'(?![\s,\]})]))"""


def _login(character: str) -> str:
    """A pattern for `user:password@`, which never runs on into the next URL.

    People paste passwords without escaping their "/". What follows the colon is then no port.
    """
    no_slash = f"(?:(?!/){character})"
    with_slash = f"(?!{_PORT})(?:(?!://|@){character})*/{no_slash}*"
    return f"{_USER}:(?!//)(?:{no_slash}+|{with_slash})@{_NO_DIGEST}"


_IN_NAME = re.compile(rf"(?<=://)(?:{_login('.')}|[^/]*@)|\?.*")
_IN_SETTING = re.compile("://" + _login(r"\S"))
# In running text, a short name alone before a host is no credential.
_TOKEN = rf"""[^\s/"':@${{]{{16}}[^\s/"']*@{_NO_DIGEST}"""
_IN_TEXT = re.compile(f"://({_login(_UNQUOTED)}|{_TOKEN})")
# `u:pw@host,ops@` may be one login, or a shorter one and what follows its host.
_SHORTER = re.compile(r"[^:]*:[^@]+@(?=[^@]*[,;?\\])")
_PLACEHOLDER = re.compile(rf"{_USER}:\$")
_QUERY = re.compile(r"""\.(?:ya?ml|json|template)(\?[^\s"',}]+)""")
_GRANTS = re.compile(r"token|sig|key|secret|pass|auth|credential|[^?&=]{16}", re.I)


def has_url_with_password(text: str) -> bool:
    return bool(_IN_SETTING.search(text))


def without_credentials(name: str) -> str:
    """For the name of a file, or of a type, which may be a URL."""
    return _IN_NAME.sub("", name) if "://" in name else name


def credentials_in(names: Iterable[str], texts: Iterable[str | bytes]) -> Iterator[str]:
    """Of the URLs that files go by, and of those from which a name may be computed: in the
    contents of files, which are bytes, and in values."""
    found = [each for name in names if "://" in name for each in _IN_NAME.findall(name)]
    for text in texts:
        found += _in_file(text) if isinstance(text, bytes) else _in_text(text)
    for each in found:
        # A lone word keeps its "@" or "?", or it would be masked wherever it stands.
        if bare := each.removeprefix("?").removesuffix("@"):
            yield bare if ":" in bare or "=" in bare else each


def _in_file(content: bytes) -> list[str]:
    text = content.decode(json.detect_encoding(content), errors="replace")
    return [each for each in _in_text(text) if each[0] == "?" or not _PLACEHOLDER.match(each)]


def _in_text(text: str) -> list[str]:
    if "://" not in text:
        return []
    logins = _IN_TEXT.findall(text)
    shorter = [found[0] for found in map(_SHORTER.match, logins) if found]
    return [*logins, *shorter, *filter(_GRANTS.search, _QUERY.findall(text))]
