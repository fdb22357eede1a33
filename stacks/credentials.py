"""The credentials that a URL may carry: before its host, and in its query."""

import json
import re
from collections.abc import Iterable, Iterator

_IN_NAME = re.compile(r"(?<=://)[^/]*@|\?.*")
# In running text, a name alone before a host is no credential, and nor is every query.
_IN_TEXT = (
    re.compile(r"""://((?:[^\s/"':@]*:[^\s/"'$]|[^\s/"':@${]{16})[^\s/"']*@)"""),
    re.compile(r"""\.(?:ya?ml|json|template)(\?[^\s"',}]+)"""),
)


def without_credentials(name: str) -> str:
    """For the name of a file, or of a type, which may be a URL."""
    return _IN_NAME.sub("", name) if "://" in name else name


def credentials_in(names: Iterable[str], texts: Iterable[str | bytes]) -> Iterator[str]:
    """Of the URLs that files go by, and of those in texts, from which a name may be computed."""
    found = [each for name in names if "://" in name for each in _IN_NAME.findall(name)]
    for text in texts:
        if isinstance(text, bytes):
            text = text.decode(json.detect_encoding(text), errors="replace")
        if "://" in text:
            found += [each for pattern in _IN_TEXT for each in pattern.findall(text)]
    for each in found:
        # A lone word keeps its "@" or "?", or it would be masked wherever it stands.
        if bare := each.removeprefix("?").removesuffix("@"):
            yield bare if ":" in bare or "=" in bare else each
