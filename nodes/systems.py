"""What operating system an image holds, from its provider's metadata or else from its name."""

import re
from typing import Any, Final

_DISTRIBUTIONS: Final = {
    "debian": "debian", "ubuntu": "ubuntu", "fedora": "fedora", "centos": "centos",
    "rhel": "rhel", "red ?hat": "rhel", "rocky": "rocky", "alma": "alma", "oracle": "oracle",
    "amazon|amzn|al(?=20)": "amazon", "opensuse": "opensuse", "sles": "sles", "alpine": "alpine",
    "cirros": "cirros", "freebsd": "freebsd", "windows": "windows",
}  # fmt: skip
_RELEASES: Final = {
    "bullseye": "11", "bookworm": "12", "trixie": "13",
    "focal": "20.04", "jammy": "22.04", "noble": "24.04",
}  # fmt: skip
_ARCHITECTURE: Final = re.compile(r"x86[_-]64|amd64|aarch64|arm64|ppc64le|s390x|i[36]86")
_VERSION: Final = re.compile(r"(?<![\d.])\d{1,4}(?:\.\d+){0,2}(?!\d)")


def system_of(*names: str, **told: Any) -> dict[str, str]:
    """Any of architecture, type, distribution and version. What is `told` beats the names."""
    text = " ".join(names).lower()
    guessed = {}
    for pattern, distribution in _DISTRIBUTIONS.items():
        if found := re.search(rf"(?<![a-z])(?:{pattern})", text):
            version = _VERSION.search(_ARCHITECTURE.sub("", text[found.end() :]))
            release = next((number for word, number in _RELEASES.items() if word in text), "")
            guessed = {"distribution": distribution, "version": release or (version and version[0])}
            break
    system = {key: str(value).lower() for key, value in (guessed | _given(told)).items() if value}
    if held := system.get("distribution"):
        named = _ARCHITECTURE.search(text)
        system.setdefault("type", held if held in ("windows", "freebsd") else "linux")
        system.setdefault("architecture", named[0] if named else "x86_64")
    return system


def _given(told: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in told.items() if value}
