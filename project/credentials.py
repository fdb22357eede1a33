"""The credentials that a URL may carry: before its host, and in its query."""

import json
import re
from collections.abc import Iterable, Iterator

_END = "@(?!sha256:)"  # Before that stands an image's tag.
# A short name alone before a host is no credential.
_PLAIN_LOGIN = rf"""(?:[^\s/"':]*:[^\s/"']|[^\s/"':@${{]{{16}})[^\s/"']*{_END}"""

# People also paste passwords without escaping their "/" or "'". What follows the colon is then
# no port, and the match stops short of the next URL. The colons of `${AWS::Region}` and `[::1]`
# do not end a user.
_USER = r"""(?:\{[^\s/{}]*\}|\[[^\s/\[\]]*\]|[^\s/"':])*+"""
_PORT_NAME = r"(?:\$\w*|[%<]?(?:\w*_)?)(?i:port)_*[%>]?"
_PORT = rf"(?:\d{{2,5}}|\$?\{{[^/]*\}}|%s|{_PORT_NAME})(?:[/'\\]|\?\w+=|,[\w.-]+:\d)"
_LETTER = r"""(?:(?!://)[^\s/"']|(?<!:)'(?![\s,\]})]))"""
_PASSWORD = rf"(?:{_LETTER}+|(?:(?!@){_LETTER}|/)*/{_LETTER}*)"
_PASTED_LOGIN = rf"(?!git@){_USER}:(?!//|{_PORT}){_PASSWORD}{_END}"

_IN_NAME = re.compile(rf"(?<=://)(?:{_PASTED_LOGIN}(?:[^/]*@)?|[^/]*@)|\?.*")
_IN_SETTING = re.compile(rf"://(?:[^\s/:]*:[^\s/@]+@|{_PASTED_LOGIN})")
# Each reads the text for itself, so that a wrong guess of one hides nothing from the other.
_IN_TEXT = [re.compile(f"://({login})") for login in (_PLAIN_LOGIN, _PASTED_LOGIN)]
# `u:pw@host,ops@` may be one login, or a shorter one and what follows its host.
_SHORTER = re.compile(r"[^:]*:[^@]+@(?=[^@]*[,;?&'\\])")
_PLACEHOLDER = re.compile(rf"(?!.*:-){_USER}:\$")  # `${NAME:-default}` holds a value.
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
    logins = dict.fromkeys(login for pattern in _IN_TEXT for login in pattern.findall(text))
    shorter = [found[0] for found in map(_SHORTER.match, logins) if found]
    return [*logins, *shorter, *filter(_GRANTS.search, _QUERY.findall(text))]
