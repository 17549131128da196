"""What every corpus reader is given, and what it returns."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

# Far above real corpora. A sentence's limit is `tokens.MAX_SENTENCE_TOKENS`.
MAX_LINE_BYTES = 16 << 20
MAX_DOCUMENT_BYTES = 64 << 20


@dataclass(frozen=True)
class ReadOptions:
    lang: str = "en"
    written_only: bool = False  # BNC: leave out the spoken texts
    all_documents: bool = False  # Gigaword: keep more than the stories
    text_column: str = "text"  # JSON Lines and Parquet


@dataclass(frozen=True)
class Piece:
    """A stretch of one corpus file, cut where its format allows."""

    source: str  # the file's location, for messages
    name: str  # what to call documents that have no identifier; distinct for each piece
    data: bytes  # decompressed, and recoded to UTF-8 unless the format is binary
    head: bytes  # the start of the whole file, likewise, to settle such things as column order
    options: ReadOptions


class RawDocument(NamedTuple):
    """Text for the parser. A line break ends a paragraph, and so a sentence."""

    name: str
    text: str


class Reject(NamedTuple):
    """A bad sentence or record that was left out."""

    reason: str  # a short fixed phrase, as in "head out of range"
    line: int  # within the piece, from 1
    excerpt: str


@dataclass
class Reading:
    """Annotated formats fill `tokens`, and raw ones `texts`."""

    tokens: pa.Table | None = None
    texts: list[RawDocument] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # left out by design, as redirects are
    lines: int | None = None  # the piece's line ends, where the reader has counted them anyway


@dataclass(frozen=True)
class Format:
    name: str  # the value of --format
    title: str
    # Whether a file that starts with these bytes (decompressed, not recoded, no BOM) is of this
    # format.
    recognises: Callable[[bytes], bool]
    read: Callable[[Piece], Reading]
    # A file may be cut at the start of a match: for choice between documents, else at `fallback`.
    boundary: re.Pattern[bytes] | None
    fallback: re.Pattern[bytes] | None = None
    encoding: str | None = "utf-8"  # None for a binary format
    raw: bool = False  # gives `texts`
    # Releases the GIL, so that threads serve as well as processes. `Piece.data` may be a view.
    compiled: bool = False
    piece_bytes: int = 8 << 20  # about two million tokens at most
    heads_optional: bool = False  # a sentence without heads was never parsed, rather than failed
