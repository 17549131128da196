"""Flat tables as aligned text, CSV, JSON or Parquet, in chunks of bytes.

Python formats each distinct value of a column once, and Arrow assembles the rows.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.parquet import encode_parquet

BY_SUFFIX = {".json": "json", ".csv": "csv", ".parquet": "parquet", ".txt": "table"}
CHUNK_ROWS = 50_000
# A spreadsheet would run a cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def style_of(name: str | os.PathLike[str]) -> str | None:
    """The style that a file's name asks for."""
    return BY_SUFFIX.get(PurePath(name).suffix.lower())


def table_chunks(table: pa.Table, style: str) -> Iterable[bytes | pa.Buffer]:
    if style == "parquet":
        return [encode_parquet(table)]
    return {"csv": csv_chunks, "json": json_chunks, "table": text_chunks}[style](table)


def _cells(column: pa.ChunkedArray, show: Callable[[Any], str]) -> pa.DictionaryArray:
    if pa.types.is_nested(column.type):
        return pa.array(list(map(show, column.to_pylist())), pa.string()).dictionary_encode()
    encoded = pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
    shown = pa.array(list(map(show, encoded.dictionary.to_pylist())), pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices, shown)


def _lines(columns: Sequence[pa.Array], separator: str, end: str) -> Iterator[pa.Buffer]:
    for start in range(0, len(columns[0]), CHUNK_ROWS):
        cells = [column.slice(start, CHUNK_ROWS).cast(pa.string()) for column in columns]
        lines = pc.ascii_rtrim(pc.binary_join_element_wise(*cells, separator), " ")
        whole = pa.ListArray.from_arrays([0, len(lines)], lines)
        if start:
            yield pa.py_buffer(end.encode())
        yield pc.binary_join(whole, end)[0].as_buffer()


def csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        if isinstance(value, list | dict):
            return csv_cell(json.dumps(value, ensure_ascii=False))
        return "" if value is None else str(value)
    if value.startswith(FORMULA_STARTS):
        value = "'" + value
    return '"{}"'.format(value.replace('"', '""')) if _NEEDS_QUOTES.search(value) else value


def csv_chunks(table: pa.Table) -> Iterator[bytes | pa.Buffer]:
    """Text that would be taken for a formula gets an apostrophe before it. Lists are JSON."""
    yield ",".join(map(csv_cell, table.column_names)).encode() + b"\n"
    if table.num_rows:
        yield from _lines([_cells(column, csv_cell) for column in table.columns], ",", "\n")
        yield b"\n"


def json_chunks(table: pa.Table) -> Iterator[bytes | pa.Buffer]:
    """A list of objects, one on each line."""
    if not table.num_rows:
        yield b"[]\n"
        return
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def members(name: str) -> pa.DictionaryArray:
        key = f"{encode(name)}: "
        return _cells(table[name], lambda value: key + encode(value))

    yield b"[\n{"
    yield from _lines([members(name) for name in table.column_names], ", ", "},\n{")
    yield b"}\n]\n"


def two_places(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """The numbers as text. Nulls stay null."""
    distinct = pc.unique(numbers).drop_null()
    shown = pa.array([f"{number:.2f}" for number in distinct.to_pylist()], pa.string())
    return shown.take(pc.index_in(numbers, distinct))


def text_chunks(table: pa.Table, *, widest: int = 30) -> Iterator[bytes | pa.Buffer]:
    """Aligned columns, with numbers to two places. A cell over `widest` pushes its own row."""
    titles, columns = [], []
    for name in table.column_names:
        column = table[name]
        column = two_places(column) if pa.types.is_floating(column.type) else column
        cells = column.cast(pa.string()).fill_null("")
        width = max(len(name), min(pc.max(pc.utf8_length(cells)).as_py() or 0, widest))
        titles.append(name.ljust(width))
        columns.append(pc.utf8_rpad(cells, width).combine_chunks())
    yield "  ".join(titles).rstrip().encode() + b"\n"
    if table.num_rows:
        yield from _lines(columns, "  ", "\n")
        yield b"\n"
