"""Text that awaits the parser, in units that are known by their content alone."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from compoundry.formats import storage
from compoundry.formats.parquet import decoded, encode_parquet
from compoundry.pipelines.readers.base import RawDocument
from compoundry.pipelines.scans import is_among
from compoundry.pipelines.tokens import Tokens

UNIT_BYTES = 96 << 10
BYTES_PER_TOKEN = 5.5

_TEXT_SCHEMA = pa.schema(
    [
        ("document", pa.string()),
        ("text", pa.string()),
        ("continues", pa.bool_()),
        ("file", pa.string()),
    ]
)


class Unit(NamedTuple):
    digest: str
    size: int  # roughly, in bytes of text
    # Where its Parquet bytes lie in the file that holds it.
    offset: int
    length: int


class UnitFile:
    """Collects units, to be stored as one file."""

    def __init__(self) -> None:
        self.data = bytearray()

    def _add(self, table: pa.Table, content: bytes, size: int) -> Unit:
        encoded = encode_parquet(table)
        unit = Unit(hashlib.sha256(content).hexdigest()[:24], size, len(self.data), len(encoded))
        self.data += encoded
        return unit

    def add_texts(self, texts: Sequence[RawDocument], source: str) -> list[Unit]:
        units = []
        for rows in _text_units(texts):
            content = "\0".join(row[1] for row in rows).encode()
            table = pa.table([*zip(*rows, strict=True), [source] * len(rows)], schema=_TEXT_SCHEMA)
            units.append(self._add(table, b"text %d " % len(rows) + content, len(content)))
        return units

    def add_tokens(self, tokens: pa.Table, wanted: np.ndarray, first_row: int) -> list[Unit]:
        """The column `row` says where each token lies in its part."""
        rows = np.flatnonzero(wanted)
        tokens = decoded(tokens.take(rows)).append_column("row", pa.array(rows + first_row))
        bounds = Tokens(tokens).sentence_bounds()
        targets = np.arange(0, len(tokens), int(UNIT_BYTES / BYTES_PER_TOKEN))
        cuts = np.unique([*bounds[np.searchsorted(bounds, targets)], len(tokens)])
        units = []
        for start, end in pairwise(cuts.tolist()):
            table = tokens.slice(start, end - start)
            forms = "\n".join(table["form"].to_pylist()).encode()
            shape = [Tokens(table).numbers(name).tobytes() for name in ("position", "space_after")]
            units.append(self._add(table, b"".join([b"tokens ", forms, *shape]), len(forms)))
        return units


def _text_units(texts: Sequence[RawDocument]) -> Iterator[list[tuple[str, str, bool]]]:
    """Names, texts, and whether each continues the last: a long one is divided."""
    rows: list[tuple[str, str, bool]] = []
    held = 0
    for name, text in texts:
        start = 0
        while start < len(text):
            end = text.find("\n", start + UNIT_BYTES - held) + 1 or len(text)
            rows.append((name, text[start:end], start > 0))
            held += end - start
            start = end
            if held >= UNIT_BYTES:
                yield rows
                rows, held = [], 0
    if rows:
        yield rows


def read_units(
    location: str, units: Sequence[Unit], columns: list[str] | None = None
) -> list[pa.Table]:
    with storage.open_input(location) as file:
        blobs = [file.read_at(unit.length, unit.offset) for unit in units]
    return [pq.ParquetFile(pa.BufferReader(b)).read(columns, use_threads=False) for b in blobs]


def unparsed_rows(tokens: pa.Table, *, by_sentence: bool) -> np.ndarray | None:
    """Which tokens lack a parse, if any do: whole sentences, or else all or nothing."""
    columns = Tokens(tokens)
    ids, labels = columns.words("label")
    labelled = ~is_among(labels, ["", "_"])
    if labelled.all():
        return None
    bounds = columns.sentence_bounds() if by_sentence else np.array([0, len(tokens)])
    bare = ~np.logical_or.reduceat(labelled[ids], bounds[:-1])
    return np.repeat(bare, np.diff(bounds)) if bare.any() else None
