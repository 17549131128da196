"""Reading compressed files: to their very end or with an error, and in bounded memory."""

import lzma
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

# No text shrinks this much. The ratio is looked at once the allowance has been unpacked.
MAX_RATIO = 500
RATIO_ALLOWANCE = 256 << 20
SEGMENT_BYTES = 2 << 20
_MOST_SEGMENTS = 512

_BZ2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_SIGNATURES = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}
SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}


def compression_of(start: bytes) -> str | None:
    return next((name for name, magic in _SIGNATURES.items() if magic.match(start)), None)


def blocks(
    location: str, compression: str | None, size: int, span: tuple[int, int] | None = None
) -> Iterator[bytes]:
    """The content of the file, or of the streams within `span`, at most `size` bytes at a time."""
    with _opened(location, compression) as file:
        stored = file.get_stream(span[0], span[1] - span[0]) if span else file
        unpacked = 0
        for block in _unpack(stored, compression, size):
            unpacked += len(block)
            if unpacked > RATIO_ALLOWANCE and unpacked > MAX_RATIO * stored.tell():
                raise CompoundryError(
                    f"{location} unpacks to over {MAX_RATIO} times its size, which no corpus "
                    "does. If it is one, unpack it first."
                )
            yield block


@contextmanager
def _opened(location: str, compression: str | None) -> Iterator[pa.NativeFile]:
    try:
        with storage.open_input(location) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, pa.ArrowInvalid) as error:
        if compression is None:
            raise CompoundryError(f"Cannot read {location}: {error}") from error
        raise CompoundryError(
            f"{location} is truncated or corrupt ({compression}: {str(error).strip()}). "
            "Download or copy it again."
        ) from error


def _unpack(stored: pa.NativeFile, compression: str | None, size: int) -> Iterator[bytes]:
    if compression == "xz":
        return _unpack_xz(stored, size)
    # Python's own bz2 and xz files would pass over a damaged second stream in silence.
    stream = pa.CompressedInputStream(stored, compression) if compression else stored
    return iter(lambda: stream.read(size), b"")


def _unpack_xz(stored: pa.NativeFile, size: int) -> Iterator[bytes]:
    data = stored.read(1 << 16)
    while data:
        decoder = lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=2 << 30)
        parts, room = [], size
        while not decoder.eof:
            if decoder.needs_input and not (data := data or stored.read(1 << 16)):
                raise EOFError("it ends within a stream")
            parts.append(decoder.decompress(data, room))
            data, room = b"", room - len(parts[-1])
            if room < size and (not room or decoder.eof):
                yield b"".join(parts)
                parts, room = [], size
        data = decoder.unused_data.lstrip(b"\0")  # zeros may pad the streams
        while not data and (more := stored.read(1 << 16)):
            data = more.lstrip(b"\0")


def unpacked_size(location: str, compression: str | None, size: int, sample: int) -> int:
    """Exact for content of up to `sample` bytes, and otherwise an estimate from that much."""
    with _opened(location, compression) as file:
        unpacked = 0
        for block in _unpack(file, compression, 1 << 20):
            unpacked += len(block)
            if unpacked > sample:
                return unpacked * size // file.tell()
        return unpacked


def segments(location: str, compression: str | None, size: int) -> list[tuple[int, int]]:
    """Spans that unpack on their own. Only a bz2 file of many streams has more than one."""
    cuts = [0]
    step = max(SEGMENT_BYTES, size // _MOST_SEGMENTS)
    if compression == "bz2" and size > step:
        with storage.open_input(location) as file:
            for at in range(step, size, step):
                if match := _BZ2_STREAM.search(file.read_at(min(SEGMENT_BYTES, size - at), at)):
                    cuts.append(at + match.start())
                elif len(cuts) == 1:
                    break
    return list(pairwise([*cuts, size]))
