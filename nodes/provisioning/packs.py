"""Measures a git pack before it is unpacked: a small one can stand for a great many bytes."""

import hashlib
import io
from typing import Final

from dulwich.pack import DELTA_TYPES, read_pack_header, take_msb_bytes, unpack_object

from project.documents import limits
from project.errors import Refused

MOST_OBJECT_BYTES: Final = limits.BUNDLE_BYTES
"""More than a file may have, since the history may hold a large one that is long gone."""
MOST_BYTES: Final = 10 * limits.BUNDLE_BYTES


def check_sizes(pack: bytes) -> None:
    """By the size that each object declares, beyond which dulwich inflates none."""
    stream, total = io.BytesIO(pack), 0
    for _ in range(read_pack_header(stream.read)[1]):
        start = stream.tell()
        first, *rest = take_msb_bytes(stream.read)[0]
        size = _checked(first & 0x0F | _number(rest) << 4)
        stream.seek(start)
        found, unused = unpack_object(stream.read, hashlib.sha1, zlib_bufsize=4096)
        stream.seek(-len(unused), io.SEEK_CUR)
        if found.pack_type_num in DELTA_TYPES:
            delta = io.BytesIO(b"".join(found.decomp_chunks))
            _base, made = (_number(take_msb_bytes(delta.read)[0]) for _ in range(2))
            size += _checked(made)
        total += size
        if total > MOST_BYTES:
            raise Refused("It is too large once it is unpacked.")


def _number(digits: list[int]) -> int:
    """Seven bits to a byte, the lowest first. Ten hold any size that git writes."""
    if len(digits) > 10:
        raise Refused("What it sent is damaged.")
    return sum((digit & 0x7F) << 7 * place for place, digit in enumerate(digits))


def _checked(size: int) -> int:
    if size > MOST_OBJECT_BYTES:
        raise Refused(f"It holds a file of {size // limits.MEGABYTE:,} MB. {limits.TOO_LARGE}")
    return size
