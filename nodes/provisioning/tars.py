"""Opens somebody else's tar file, of which `tarfile` believes too much."""

import io
import tarfile
from typing import Any, Final

from project.errors import Refused

FAULTS: Final = (
    tarfile.TarError, OSError, EOFError, LookupError, ValueError, OverflowError, RecursionError,
)  # fmt: skip
LABEL: Final = b"V"
"""What `tar --label` writes, and `tarfile` takes for a file."""
_EXTENDED: Final = (b"x", b"X", b"g")
_MOST_WORK: Final = 2**31
_MOST_SETTINGS: Final = 100


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: "Archive") -> Any:
        """This is `tarfile`'s hook for subclasses. It gets each header before it is acted on."""
        archive.vet(self)
        member = super()._proc_member(archive)  # type: ignore[misc]  # The stubs leave it out.
        if member.size < 0 or archive.offset <= self.offset:
            raise tarfile.ReadError  # It would go round for ever.
        return member


class Archive(tarfile.TarFile):
    def __init__(self, data: bytes) -> None:
        self._data, self._work = data, 0
        super().__init__(fileobj=io.BytesIO(data), tarinfo=_Header)

    def vet(self, header: tarfile.TarInfo) -> None:
        if header.size < 0:
            raise tarfile.ReadError
        start, size = header.offset + tarfile.BLOCKSIZE, header.size * (header.type in _EXTENDED)
        records = self._data[start : start + size + -size % tarfile.BLOCKSIZE]  # Padding counts.
        # Before Python 3.11.10 and 3.12.6, a search to the end may begin at every digit.
        self._work += len(records) * sum(map(records.count, b"0123456789"))
        if self._work > _MOST_WORK or len(self.pax_headers) > _MOST_SETTINGS:
            raise Refused("The archive's headers are too long. Make it without file attributes.")
        if header.type == tarfile.GNUTYPE_SPARSE or b" GNU.sparse." in records:
            raise Refused("The archive holds a sparse file. Make it with whole files.")

    def check_end(self) -> None:
        """`tarfile` takes a damaged header for the end, and so would drop all that follows."""
        if any(self._data[self.offset : self.offset + tarfile.BLOCKSIZE]):
            raise tarfile.ReadError
