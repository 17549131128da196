"""The reading step: pieces in, files of tokens or of text for the parser out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from compoundry.formats import storage
from compoundry.formats.parquet import write_parquet
from compoundry.pipelines.ingest.cutting import Span, has_row_groups, read_range
from compoundry.pipelines.ingest.files import HEAD_BYTES, CorpusFile, limit_lines, read_head, recode
from compoundry.pipelines.ingest.rejects import reject_table
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.ingest.units import Unit, UnitFile, unparsed_rows
from compoundry.pipelines.jobs import Outcome
from compoundry.pipelines.readers.base import Piece, Reading
from compoundry.pipelines.readers.records import read_row_groups
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.readers.text import TEXT
from compoundry.pipelines.tokens import Tokens, write_tokens


@dataclass
class Part:
    """What one task gave. It becomes one file of the token table."""

    key: str
    format: str = ""
    file: str | None = None  # of tokens
    units: list[Unit] = field(default_factory=list)  # still to be parsed
    screened: bool = False
    tokens: int = 0
    sentences: int = 0
    documents: int = 0
    records: int = 0  # of raw text, which has no sentences yet
    unparsed: int = 0  # sentences
    labels: list[str] = field(default_factory=list)
    lines: int = 0  # in its last piece, to number those of the next
    lines_before: int = 0
    rejects: dict[str, int] = field(default_factory=dict)
    reject_files: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.units = [Unit(*unit) for unit in self.units]

    @property
    def unit_file(self) -> str:
        return f"{self.key}.units"

    @property
    def files(self) -> list[str]:
        names = [self.file, self.unit_file if self.units else None, *self.reject_files]
        return [name for name in names if name]

    def store_tokens(self, tokens: pa.Table, folder: str) -> None:
        columns = Tokens(tokens)
        first = columns.numbers("position") == 1
        self.tokens, self.sentences = len(tokens), int(np.count_nonzero(first))
        self.documents = int(np.count_nonzero(first & (columns.numbers("sentence") == 1)))
        self.labels = columns.words("label").values.to_pylist()[:1000]
        self.file = f"{self.key}.parquet"
        write_tokens(storage.join(folder, self.file), tokens)

    def store_rejects(self, tables: Sequence[pa.Table], folder: str) -> None:
        if not tables:
            return
        table = pa.concat_tables(tables)
        self.rejects = dict(Counter(self.rejects) + Counter(table["reason"].to_pylist()))
        self.reject_files = [*self.reject_files, f"{self.key}.rejects"]
        write_parquet(storage.join(folder, self.reject_files[-1]), table)


def read_span(span: Span, settings: IngestSettings, work: str) -> Reading:
    file = span.file
    name = f"{file.name}#{span.number + 1}" if span.number else file.name
    if not has_row_groups(file):
        data = read_range(file, span.chunks, span.start, span.end, work)
        return read_data(file, name, data, span.start, settings)
    groups = range(span.start, span.end)
    reading = read_row_groups(file.location, groups, name, settings.options)
    with storage.open_input(file.location) as stream:
        metadata = pq.read_metadata(stream)
    reading.lines = sum(metadata.row_group(group).num_rows for group in groups)
    return reading


def read_data(
    file: CorpusFile, name: str, data: bytes, start: int, settings: IngestSettings
) -> Reading:
    """`data` lies `start` bytes into the file's content."""
    format_ = FORMATS[file.format]
    whole = file.size == len(data) <= HEAD_BYTES
    if not format_.compiled:
        (data,) = limit_lines(file, [data])
    data = recode(file, data, start)
    head = data if whole else read_head(file)
    reading = format_.read(Piece(file.location, name, data, head, settings.options))
    if reading.lines is None:
        reading.lines = bytes(data).count(b"\n")
    return reading


def count_records(reading: Reading, format_name: str) -> int:
    """What rejects of raw text are a share of: documents, or in plain text paragraphs."""
    if format_name == TEXT.name:
        return sum(len(list(filter(None, text.split("\n")))) for _, text in reading.texts)
    return len(reading.texts)


def read_task(
    key: str, values: list[Any], *, settings: IngestSettings, work: str, folder: str
) -> Outcome:
    """In: one piece, or several small files of one format. The facts are a `Part`."""
    spans = list(map(Span.from_json, values[0]))
    format_ = FORMATS[spans[0].file.format]
    part = Part(key, format_.name)
    units = UnitFile()
    tables, rejects = [], []
    skipped: Counter[str] = Counter()
    for span in spans:
        reading = read_span(span, settings, work)
        skipped += reading.skipped
        part.lines = reading.lines or 0
        if reading.rejects:
            rejects.append(reject_table(span.file.location, reading.rejects))
        part.records += count_records(reading, format_.name)
        part.units += units.add_texts(reading.texts, span.file.location)
        if reading.tokens is None or not len(reading.tokens):
            continue
        tokens = reading.tokens
        bare = unparsed_rows(tokens, by_sentence=format_.heads_optional)
        if bare is not None:
            part.unparsed += int(np.count_nonzero(bare & (Tokens(tokens).numbers("position") == 1)))
            if settings.parse:
                part.units += units.add_tokens(tokens, bare, part.tokens)
        tables.append(tokens)
        part.tokens += len(tokens)
    if tables:
        part.store_tokens(pa.concat_tables(tables).combine_chunks(), folder)
    if part.units:
        storage.write_bytes(storage.join(folder, part.unit_file), bytes(units.data))
    part.store_rejects(rejects, folder)
    part.skipped = dict(skipped)
    return Outcome(facts=asdict(part))
