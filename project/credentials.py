"""The credentials that a URL may carry: before its host, and in its query."""

import json
import re
from collections.abc import Iterable, Iterator

# People paste passwords without escaping their "/". What follows the colon is then no port.
_WITH_SLASH = r"""[^\s/"':@\[]*:(?!\d*/)[^\s/"'@]+/[^\s"'@?,]{0,200}@(?!sha256:)"""
_IN_NAME = re.compile(rf"(?<=://)(?:[^/]*@|{_WITH_SLASH})|\?.*")
_PASSWORD = re.compile(rf"://(?:[^\s/:@]*:[^\s/@]+@|{_WITH_SLASH})")
# In running text, a name alone before a host is no credential, and nor is an image's tag.
_WITHOUT_SLASH = r"""(?:[^\s/"':@]*:[^\s/"']|[^\s/"':@${]{16})[^\s/"']*@(?!sha256:)"""
_LOGIN = re.compile(rf"://({_WITHOUT_SLASH}|{_WITH_SLASH})")
_PLACEHOLDER = re.compile(r"[^:]*:\$")
_QUERY = re.compile(r"""\.(?:ya?ml|json|template)(\?[^\s"',}]+)""")
_GRANTS = re.compile(r"token|sig|key|secret|pass|auth|credential|[^?&=]{16}", re.I)


def has_url_with_password(text: str) -> bool:
    return bool(_PASSWORD.search(text))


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
    return [*_LOGIN.findall(text), *filter(_GRANTS.search, _QUERY.findall(text))]
