"""What a node prints, in bounded memory: the head and the tail of it."""

import threading
from typing import Final

from project.jobs.escapes import bare_places
from project.jobs.masking import Masker

MOST_BYTES: Final = 256 * 1024
LEAST_BYTES: Final = 8 * 1024
BATCH_BYTES: Final = 64 * 1024 * 1024
GAP: Final = "[… The middle is left out."


def room_for(nodes: int) -> int:
    """Bytes for each stream of each node."""
    return max(LEAST_BYTES, min(MOST_BYTES, BATCH_BYTES // max(nodes, 1)))


class Output:
    """One stream. Any thread may add to it."""

    def __init__(self, room: int, earlier: str = "", size: int = 0) -> None:
        self.half = room // 2
        self.size = 0
        self._head, self._tail = bytearray(), bytearray()
        self._lock = threading.Lock()
        self.add(earlier.encode())
        self.size = max(size, self.size)

    @property
    def has_its_head(self) -> bool:
        return len(self._head) == self.half

    def add(self, data: bytes) -> None:
        with self._lock:
            fits = self.half - len(self._head)
            self._head += data[:fits]
            self._tail += data[fits:][-self.half :]
            del self._tail[: -self.half]
            self.size += len(data)

    def skip(self, count: int) -> None:
        """So many bytes after the head were never read."""
        with self._lock:
            self._tail.clear()
            self.size += count

    def text(self, mask: Masker, *, ended: bool) -> str:
        """Part of a secret would not be recognized, so a line that was cut is left out."""
        with self._lock:
            head, tail, size = bytes(self._head), bytes(self._tail), self.size
        if size == len(head) + len(tail):
            whole = mask(_decoded(head + tail))
            return whole if ended else _up_to_a_cut(whole, mask)
        start, end = _up_to_a_cut(mask(_decoded(head)), mask), mask(_decoded(tail))
        end = end[end.find("\n", 0, -1) + 1 or _clear_of_cuts(end, mask).start :]
        gap = f"{GAP} It printed {size:,} bytes in all. …]"
        return "\n".join((start.removesuffix("\n"), gap, end if ended else _up_to_a_cut(end, mask)))


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def _up_to_a_cut(text: str, mask: Masker) -> str:
    return text[: text.rfind("\n") + 1 or _clear_of_cuts(text, mask).stop]


def _clear_of_cuts(text: str, mask: Masker) -> range:
    """All but a margin at each end. No spelling of a secret is longer, escapes aside."""
    margin = 7 * max((len(secret.encode(errors="replace")) for secret in mask.secrets), default=0)
    if not margin:
        return range(len(text))
    places = bare_places(text)
    return range(places[margin], places[-margin]) if len(places) > margin else range(len(text), 0)
