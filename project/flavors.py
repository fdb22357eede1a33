"""The flavors that a new site starts with, and that TOSCA is translated to without a provider."""

from typing import Final

FLAVORS: Final = {
    "m1.tiny": (512, 1, 1),
    "m1.small": (2048, 1, 20),
    "m1.medium": (4096, 2, 40),
    "m1.large": (8192, 4, 80),
    "m1.xlarge": (16384, 8, 160),
}
"""Memory in MiB, processors, and disk in GiB."""
