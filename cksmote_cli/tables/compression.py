"""The ways in which a whole file may be compressed."""

import bz2
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pyarrow as pa

Bytes: TypeAlias = bytes | pa.Buffer

_GZIP_LEVEL = 4  # the default level is several times slower, for little gain
_GZIP_WINDOW_BITS = 16 + zlib.MAX_WBITS  # adding 16 asks zlib for a gzip header


@dataclass(frozen=True)
class Compression:
    """A codec. Pieces that are compressed apart, on several threads, read back as one stream.

    The first of `extensions` is given to a folder's parts. `signature` matches a file's start.
    """

    codec: Literal["gzip", "bz2", "zstd"]
    extensions: tuple[str, ...]
    signature: re.Pattern[bytes]
    compress: Callable[[Bytes], Bytes]


def _gzip(data: Bytes) -> Bytes:
    return zlib.compress(data, _GZIP_LEVEL, wbits=_GZIP_WINDOW_BITS)


def _zstd(data: Bytes) -> Bytes:
    return pa.compress(data, "zstd")


COMPRESSIONS = (
    Compression("gzip", (".gz", ".gzip"), re.compile(rb"\x1f\x8b"), _gzip),
    Compression("bz2", (".bz2",), re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.compress),
    Compression("zstd", (".zst", ".zstd"), re.compile(rb"\x28\xb5\x2f\xfd"), _zstd),
)


def compressed(data: Bytes, compression: Compression | None) -> Bytes:
    """Return `data` as a stretch of a file that may be compressed."""
    return compression.compress(data) if compression and len(data) else data
