"""Tables as people type or export them: separated text, Excel workbooks and Parquet.

Every cell is text, so that *null*, *nan* and *true* stay words.
"""

import csv
import io
import json
import logging
import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.list_files import parquet_files, read_file, read_standard_input

STANDARD_INPUT = "-"
SEPARATORS = "\t;,"  # in order of preference; failing these, spaces
SAMPLE_LINES = 200  # decide the separator
MAX_TITLE_ROWS = 20
MAX_WORKBOOK_BYTES = 1 << 30  # unzipped

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class Rows:
    """The rows that hold anything, each without its trailing empty cells. Cells are trimmed."""

    source: str
    cells: pa.Array  # of all rows, end to end, and last an empty one
    starts: np.ndarray
    widths: np.ndarray
    lines: np.ndarray  # each row's number in the file, from 1
    spaced: bool = False  # spaces separate the cells, so a phrase takes up several
    named: bool = False  # the first row is certain to be a header

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.row, range(len(self)))

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def column(self, index: int) -> pa.Array:
        """One cell of each row: "" where the row is too short."""
        blank = len(self.cells) - 1
        return self.cells.take(np.where(index < self.widths, self.starts + index, blank))

    def matches(self, index: int, pattern: str) -> np.ndarray:
        """Whether a regular expression is found in each cell of a column."""
        cells = self.column(index).dictionary_encode()
        found = pc.match_substring_regex(cells.dictionary, pattern)
        return np.asarray(found).take(cells.indices.to_numpy())

    def select(self, which: slice | np.ndarray) -> "Rows":
        return replace(
            self, starts=self.starts[which], widths=self.widths[which], lines=self.lines[which]
        )

    def unsplit(self) -> "Rows":
        """Each row as one cell, with spaces between its words."""
        columns = [self.column(index) for index in range(self.widths.max())]
        lines = pc.binary_join_element_wise(*columns, pa.scalar(" ", self.cells.type))
        return _trimmed(self.source, lines, np.arange(1, len(self) + 1), self.lines)

    def usual_width(self) -> int:
        """The commonest number of cells. On a tie, the later row's, as titles come first."""
        counts = np.bincount(self.widths)[self.widths]
        return int(self.widths[counts == counts.max()][-1]) if len(self) else 0

    def error(self, index: int, problem: str) -> CompoundryError:
        shown = (" " if self.spaced else " | ").join(self.row(index))[:80]
        return CompoundryError(f"{self.source}, line {self.lines[index]} ({shown!r}): {problem}")

    def refuse(self, bad: np.ndarray | pa.Array, problem: str) -> None:
        """Raise an error about the first row that is `bad`, if there is one."""
        found = np.flatnonzero(np.asarray(bad))
        if len(found) > 1:
            problem += f" The same goes for {list_lines(self.lines[found[1:]])}."
        if len(found):
            raise self.error(found[0], problem)

    def roles(self, index: int, names: Mapping[str, Collection[str]]) -> dict[str, int]:
        return header_roles(self.row(index), names)

    def below(self, index: int) -> "Rows":
        """The data under the header in row `index`."""
        self._note_titles(index)
        return self.select(slice(index + 1, None)).without_comments()

    def without_comments(self) -> "Rows":
        return self.select(~self.matches(0, "^(#+( |$)|```)"))

    def without_titles(self, count: int) -> "Rows":
        self._note_titles(count)
        return self.select(slice(count, None))

    def _note_titles(self, count: int) -> None:
        titles = [self.lines[at] for at in range(count) if not self.row(at)[0].startswith("#")]
        if titles:
            log.warning("%s: took %s for a title.", self.source, list_lines(titles))

    def count_titles(self) -> int:
        """How many rows at the top of a table without a header don't have its shape."""
        width = self.usual_width()
        for index in range(min(len(self), MAX_TITLE_ROWS)):
            if self.spaced:
                fits = self.widths[index] == width
            else:
                fits = self.widths[index] >= min(width, 2)
            if fits and not self.row(index)[0].startswith("#"):
                return index
        return 0


def header_roles(header: Iterable[str], names: Mapping[str, Collection[str]]) -> dict[str, int]:
    """The column of each role that a header has one of the `names` for: "word1" is "Word 1"."""
    keys = list(map(_header_key, header))
    return {
        role: keys.index(found[0])
        for role, known in names.items()
        if (found := [key for key in map(_header_key, known) if key in keys])
    }


def _header_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def list_lines(lines: Sequence[int] | np.ndarray, most: int = 5) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:most]))}{more}"


def read_rows(location: storage.Location) -> Rows:
    """Read a file, a folder of Parquet files, a URL of either, or "-" (standard input).

    The content decides the format, not the name.
    """
    if not isinstance(location, str | os.PathLike):
        raise CompoundryError(f"Give the path of one file, not a {type(location).__name__}.")
    if location == STANDARD_INPUT:
        source, data = "standard input", read_standard_input()
    else:
        source = storage.normalize(location)
        if (files := parquet_files(source)) is not None:
            return _parquet_rows(source, map(read_file, files))
        data = read_file(source)
    if data.startswith(b"PAR1"):
        return _parquet_rows(source, [data])
    if data.startswith(b"PK\3\4"):
        return _workbook_rows(source, data)
    return _text_rows(source, data)


def _text_rows(source: str, data: bytes) -> Rows:
    try:
        # Excel marks both of its Unicode formats with a byte-order mark, which this call reads.
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CompoundryError(
            f"{source}, line {line}: this is not UTF-8 text. "
            'Save the list as "CSV UTF-8" or as an .xlsx workbook.'
        ) from error
    text = unicodedata.normalize("NFKC", text).replace("\ufeff", "")
    if declared := re.match(r"sep=(.)(?=[\r\n])", text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[: 1 << 16])
    if separator == " ":
        text = text.replace("\t", " ")
    if '"' in text:
        rows = _collect(source, _records(source, text, separator))
    else:
        rows = _split(source, text, separator)
    return replace(rows, spaced=separator == " ")


def _split(source: str, text: str, separator: str) -> Rows:
    """Without quotation marks, Arrow can do the splitting, several times as fast."""
    whole = pa.array([text.replace("\r\n", "\n").replace("\r", "\n")], pa.large_string())
    lines = pc.split_pattern(whole, "\n").flatten()
    if separator == " ":
        records = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
    else:
        records = pc.split_pattern(lines, separator)
    ends = records.offsets.to_numpy()[1:]
    return _trimmed(source, records.flatten(), ends, np.arange(1, len(lines) + 1))


def _separator(start: str) -> str:
    """The one that cuts most lines into the same number of cells, if it cuts half of them."""
    lines = (line.rstrip() for line in start.splitlines() if line.strip() and line[0] != "#")
    sample = [re.sub(r'"[^"]*"', "q", line) for line in islice(lines, SAMPLE_LINES)]
    agreement = {}
    for separator in SEPARATORS:
        counts = Counter(line.count(separator) for line in sample if separator in line)
        if counts and 2 * counts.total() >= len(sample):
            agreement[separator] = max(counts.values())
    return max(agreement, key=agreement.__getitem__, default=" ")


def _records(source: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error as error:
        raise CompoundryError(
            f"{source}, line {line}: cannot split this into cells ({error}). "
            "Check its quotation marks, and that the file is a list."
        ) from error


def _workbook_rows(source: str, data: bytes) -> Rows:
    """The sheet that holds most. Another of its width would be as good a candidate."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise ValueError("it is too large")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
            if sheet.sheet_state == "visible":
                records = ([_cell_text(cell) for cell in row] for row in sheet.values)
                sheets[sheet.title] = _collect(source, enumerate(records, 1))
        name = max(sheets, key=lambda title: sheets[title].widths.sum())
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise CompoundryError(
            f"Cannot read {source} as a workbook: {error}. Save it as .xlsx or as CSV."
        ) from error
    rows = sheets.pop(name)
    for title, other in sheets.items():
        if len(other) > 1 and other.usual_width() == rows.usual_width():
            raise CompoundryError(
                f"{source} has tables on the sheets {name!r} and {title!r}. "
                "Save the one you mean as a file of its own."
            )
    if any(sheets.values()):
        log.warning("%s: read only the sheet %r.", source, name)
    return rows


def _cell_text(cell: object) -> str:
    return "" if cell is None else unicodedata.normalize("NFKC", str(cell))


def _parquet_rows(source: str, files: Iterable[bytes]) -> Rows:
    import pyarrow.parquet as pq

    try:
        tables = []
        for data in files:
            file = pq.ParquetFile(pa.BufferReader(data))
            names = [item.name for item in file.schema_arrow if not pa.types.is_nested(item.type)]
            tables.append(file.read(names))
        table = pa.concat_tables(tables)
        columns = [column.cast(pa.large_string()).fill_null("") for column in table.columns]
    except (OSError, pa.ArrowException) as error:
        raise CompoundryError(f"Cannot read {source}: {error}. Write it again.") from error
    parts = []
    for name, column in zip(names, columns, strict=True):
        parts += [pa.array([name], pa.large_string()), *column.chunks]
    height = table.num_rows + 1
    by_row = np.arange(height * len(names)).reshape(len(names), height).T.ravel()
    cells = pa.chunked_array(parts, pa.large_string()).combine_chunks().take(by_row)
    ends = np.arange(1, height + 1) * len(names)
    return replace(_trimmed(source, cells, ends, np.arange(height)), named=True)


def _collect(source: str, records: Iterable[tuple[int, list[str]]]) -> Rows:
    cells: list[str] = []
    ends, lines = [], []
    for line, record in records:
        cells += record
        ends.append(len(cells))
        lines.append(line)
    return _trimmed(
        source, pa.array(cells, pa.large_string()), np.array(ends, int), np.array(lines, int)
    )


def _trimmed(source: str, cells: pa.Array, ends: np.ndarray, lines: np.ndarray) -> Rows:
    """Drop empty rows, empty cells at the end of a row, and empty columns on the left."""
    cells = pa.concat_arrays([pc.utf8_trim_whitespace(cells), pa.array([""], cells.type)])
    filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
    starts = np.append(0, ends)[:-1]
    first, last = np.searchsorted(filled, starts), np.searchsorted(filled, ends) - 1
    kept = first <= last
    starts = starts[kept]
    if len(starts):
        starts += (filled[first[kept]] - starts).min()
    return Rows(source, cells, starts, filled[last[kept]] + 1 - starts, lines[kept])
