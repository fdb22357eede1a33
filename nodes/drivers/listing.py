"""What the handler of volumes promises besides, where a driver has volumes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class ListedVolume(NamedTuple):
    """A volume that the provider has, whoever made it."""

    id: str
    name: str
    size: int | None
    attachments: Mapping[str, str]
    """The server of each, by the id that the handler of attachments knows it by."""


class ListsVolumes(ABC):
    @abstractmethod
    def volumes(self) -> Sequence[ListedVolume]:
        """Every volume of the account, in a few calls that change nothing."""
