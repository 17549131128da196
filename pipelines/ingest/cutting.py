"""Cutting files into pieces, at places that depend only on their content and the settings.

A plain file is cut by byte range. A compressed one is first unpacked into chunks in the work area,
which can then be read by range like any file.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.ingest.compression import segments
from compoundry.pipelines.ingest.files import CorpusFile, content, limit_lines, line_at
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.jobs import Job, Message, Outcome, Step
from compoundry.pipelines.readers.base import MAX_DOCUMENT_BYTES, Format
from compoundry.pipelines.readers.records import row_group_sizes
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.runner import Runner

# How far to look for the start of a document before settling for a lesser boundary.
REACH_BYTES = 8 << 20
_CONTEXT_BYTES = 32  # for patterns that look behind
# A large piece is read into memory that Arrow reuses, since fresh pages cost more than the copy.
_POOLED_BYTES = 1 << 20


class Chunk(NamedTuple):
    name: str
    start: int
    size: int


class Span(NamedTuple):
    """One piece: bytes of a file's content, or row groups of a Parquet file."""

    file: CorpusFile
    number: int
    start: int
    end: int
    chunks: Sequence[Chunk] = ()

    @classmethod
    def from_json(cls, value: Sequence[Any]) -> "Span":
        file, number, start, end, chunks = value
        return cls(CorpusFile(*file), number, start, end, [Chunk(*chunk) for chunk in chunks])


def piece_bytes(file: CorpusFile, settings: IngestSettings) -> int:
    return settings.piece_bytes or FORMATS[file.format].piece_bytes


def is_one_piece(file: CorpusFile, settings: IngestSettings) -> bool:
    return file.size is not None and file.size <= piece_bytes(file, settings)


def has_row_groups(file: CorpusFile) -> bool:
    return file.encoding is None and file.compression is None


def _overlapping(chunks: Sequence[Chunk], start: int, end: int) -> list[Chunk]:
    return [chunk for chunk in chunks if chunk.start < end and start < chunk.start + chunk.size]


def read_range(file: CorpusFile, chunks: Sequence[Chunk], start: int, end: int, work: str) -> bytes:
    if file.seekable:
        with storage.open_input(file.location) as stream:
            if stream.size() != file.stored_bytes:
                raise CompoundryError(
                    f"{file.location} changed while it was being read. Run the command again."
                )
            if not FORMATS[file.format].compiled or end - start < _POOLED_BYTES:
                return stream.read_at(end - start, start)
            stream.seek(start)
            return cast(bytes, memoryview(stream.read_buffer(end - start)).cast("B"))
    if not chunks:
        return b"".join(content(file, end + 1))[start:end]
    parts = []
    for chunk in _overlapping(chunks, start, end):
        packed = storage.read_bytes(storage.join(work, "chunks", chunk.name))
        data = memoryview(pa.decompress(packed, chunk.size, "zstd"))
        parts.append(data[max(start - chunk.start, 0) : end - chunk.start])
    return b"".join(parts)


def cut_files(
    files: dict[str, CorpusFile], settings: IngestSettings, runner: Runner, work: str
) -> dict[str, list[Span]]:
    """The pieces of each file, by the file's key."""
    if not files:
        return {}
    steps = [Step("cutting", partial(_cut, settings=settings, work=work), len(files))]
    seeds: list[Message] = [(key, {"file": file, "chunks": []}) for key, file in files.items()]
    if any(file.size is None for file in files.values()):
        seeds = [
            (f"{key}-{number:04}", {"file": file, "span": span})
            for key, file in files.items()
            for number, span in enumerate(_segments(file))
        ]
        steps.insert(0, Step("unpacking", partial(_unpack, work=work), len(seeds)))
    facts = runner.run(Job("cutting", work, seeds, steps))[-1]
    return {key: list(map(Span.from_json, facts[key]["spans"])) for key in files}


def _segments(file: CorpusFile) -> list[tuple[int, int]]:
    return segments(file.location, None if file.wide else file.compression, file.stored_bytes)


def _unpack(key: str, values: list[Any], *, work: str) -> Outcome:
    """In: one segment of a file. Out: the names and sizes of its chunks, under the file's key."""
    file, (start, end) = CorpusFile(*values[0]["file"]), values[0]["span"]
    chunks = []
    if file.size is None:
        for number, block in enumerate(limit_lines(file, content(file, span=(start, end)))):
            name = f"{key}-{number:06}"
            storage.write_bytes(storage.join(work, "chunks", name), pa.compress(block, "zstd"))
            chunks.append((name, len(block)))
    return Outcome([(key.partition("-")[0], {"file": file, "chunks": chunks})])


def _cut(key: str, values: list[Any], *, settings: IngestSettings, work: str) -> Outcome:
    """In: a file, with the chunks of all its segments. The facts are its pieces."""
    file = CorpusFile(*values[0]["file"])
    step = piece_bytes(file, settings)
    if has_row_groups(file):
        return Outcome(facts={"spans": _cut_row_groups(file, step, settings)})
    chunks, size = [], 0
    for name, length in sorted(chunk for value in values for chunk in value["chunks"]):
        chunks.append(Chunk(name, size, length))
        size += length
    whole = Span(file, 0, 0, file.size or size, chunks)
    spans: list[Span] = []
    start = 0
    while start < whole.end:
        end = _next_cut(whole, start + step, work)
        spans.append(Span(file, len(spans), start, end, _overlapping(chunks, start, end)))
        start = end
    return Outcome(facts={"spans": spans})


def _next_cut(whole: Span, target: int, work: str) -> int:
    """The first good place at or after `target`."""
    format_ = FORMATS[whole.file.format]
    if target >= whole.end:
        return whole.end
    for pattern, reach in _searches(format_):
        if (found := _find(pattern, whole, target, reach, work)) is not None:
            return found
        if target + reach >= whole.end and not _is_one_document(format_, whole, target, work):
            return whole.end
    if whole.end - (target if format_.boundary else 0) <= MAX_DOCUMENT_BYTES:
        return whole.end
    raise CompoundryError(
        f"{whole.file.location}, line {line_at(whole.file, target)}: a document of over "
        f"{MAX_DOCUMENT_BYTES >> 20} MB. Check that the file is whole {format_.title}."
    )


def _searches(format_: Format) -> list[tuple[re.Pattern[bytes], int]]:
    patterns = [pattern for pattern in (format_.boundary, format_.fallback) if pattern]
    reaches = [REACH_BYTES, MAX_DOCUMENT_BYTES][2 - len(patterns) :]
    return list(zip(patterns, reaches, strict=True))


def _is_one_document(format_: Format, whole: Span, target: int, work: str) -> bool:
    """Whether the file has marked no document within reach before `target`, either."""
    start = max(target - REACH_BYTES, 0)
    return (
        not format_.boundary or _find(format_.boundary, whole, start, target - start, work) is None
    )


def _find(pattern: re.Pattern[bytes], whole: Span, at: int, reach: int, work: str) -> int | None:
    start = max(at - _CONTEXT_BYTES, 0)
    width = 1 << 16
    while True:
        end = min(at + min(width, reach) + _CONTEXT_BYTES, whole.end)
        window = read_range(whole.file, whole.chunks, start, end, work)
        match = pattern.search(window, at - start)
        # A match that touches the window's edge might not hold in the file.
        if match and (match.end() < len(window) or end == whole.end):
            return start + match.start()
        if width >= reach or end == whole.end:
            return None
        width *= 16


def _cut_row_groups(file: CorpusFile, step: int, settings: IngestSettings) -> list[Span]:
    spans: list[Span] = []
    sizes = row_group_sizes(file.location, settings.options)
    start = held = 0
    for end, size in enumerate(sizes, 1):
        held += size
        if held >= step or end == len(sizes):
            spans.append(Span(file, len(spans), start, end))
            start, held = end, 0
    return spans
