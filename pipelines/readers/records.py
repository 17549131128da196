"""JSON Lines and Parquet: one document a record, in a text column."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading, ReadOptions
from compoundry.pipelines.readers.layout import sample_lines

ID_COLUMN = "id"
BATCH_ROWS = 256


def _no_column(source: str, wanted: str, columns: Sequence[str]) -> CompoundryError:
    return CompoundryError(
        f"{source} has no text column {wanted!r}. Its columns are {', '.join(columns)}. "
        "Name the one with the text in --text-column."
    )


def _record(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _name(identifier: object, fallback: str) -> str:
    return fallback if identifier in (None, "") else _without_surrogates(str(identifier))


def _without_surrogates(text: str) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return text.encode(errors="ignore").decode()


def _read_json_lines(piece: Piece) -> Reading:
    column = piece.options.text_column
    sample = list(filter(None, map(_record, piece.head.decode(errors="ignore").split("\n"))))
    if sample and not any(column in record for record in sample):
        raise _no_column(piece.source, column, list(sample[0]))
    reading = Reading()
    for number, data in enumerate(piece.data.split(b"\n"), 1):
        line = markup.decode(reading, number, data)
        if not line or line.isspace():
            continue
        record = _record(line)
        if record is None:
            markup.reject(reading, "not a JSON object", number, data)
        elif column not in record or not isinstance(text := record[column] or "", str):
            markup.reject(reading, "no text column", number, data)
        else:
            if "curid=" in str(record.get("url")):  # WikiExtractor escapes its JSON like its XML
                text = markup.TAG.sub("", markup.unescape(text))
            name = _name(record.get(ID_COLUMN), f"{piece.name}:{number}")
            markup.add_text(reading, name, _without_surrogates(text))
    return reading


@contextmanager
def _parquet(source: str, data: bytes | None, column: str) -> Iterator[pq.ParquetFile]:
    try:
        with storage.open_input(source) if data is None else pa.BufferReader(data) as stream:
            file = pq.ParquetFile(stream, page_checksum_verification=True)
            leaves = {leaf.path: leaf.physical_type for leaf in file.schema}
            if leaves.get(column) != "BYTE_ARRAY":
                raise _no_column(source, column, file.schema_arrow.names)
            yield file
    except (OSError, UnicodeDecodeError, pa.ArrowException) as error:
        raise CompoundryError(
            f"Cannot read {source}: {error}. Restore the file, or leave it out."
        ) from error


def row_group_sizes(location: str, options: ReadOptions) -> list[int]:
    """The uncompressed bytes of text in each row group, by which to share out a file."""
    with _parquet(location, None, options.text_column) as file:
        index = [leaf.path for leaf in file.schema].index(options.text_column)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        return [group.column(index).total_uncompressed_size for group in groups]


def read_row_groups(
    location: str, groups: Sequence[int], name: str, options: ReadOptions
) -> Reading:
    """Read only `groups` from storage. A reject's line is its row among them."""
    with _parquet(location, None, options.text_column) as file:
        return _read_groups(file, groups, name, options.text_column)


def _read_parquet(piece: Piece) -> Reading:
    column = piece.options.text_column
    with _parquet(piece.source, piece.data, column) as file:
        return _read_groups(file, range(file.num_row_groups), piece.name, column)


def _read_groups(file: pq.ParquetFile, groups: Sequence[int], name: str, column: str) -> Reading:
    reading = Reading()
    has_ids = ID_COLUMN in file.schema_arrow.names and column != ID_COLUMN
    columns = [column, ID_COLUMN] if has_ids else [column]
    number = 0
    for batch in file.iter_batches(BATCH_ROWS, list(groups), columns, use_threads=False):
        identifiers = batch[ID_COLUMN].to_pylist() if has_ids else [None] * len(batch)
        texts = batch[column].cast(pa.large_binary()).to_pylist()
        for identifier, data in zip(identifiers, texts, strict=True):
            number += 1
            if (text := markup.decode(reading, number, data or b"")) is not None:
                markup.add_text(reading, _name(identifier, f"{name}:{number}"), text)
    return reading


def _is_json_lines(start: bytes) -> bool:
    """Its first line may be damaged, or a comment."""
    records = [re.match(rb'\s*\{[ \t]*"', line) is not None for line in sample_lines(start)]
    return any(records[:1]) or 2 * sum(records) > len(records)


JSON_LINES = Format(
    name="jsonl",
    title="JSON Lines",
    recognises=_is_json_lines,
    read=_read_json_lines,
    boundary=re.compile(rb"(?<=\n)[^\n]"),
    raw=True,
)
PARQUET = Format(
    name="parquet",
    title="Parquet",
    recognises=lambda start: start.startswith(b"PAR1"),
    read=_read_parquet,
    boundary=None,
    encoding=None,
    raw=True,
)
