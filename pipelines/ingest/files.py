"""One corpus file: what it is, and its content as UTF-8."""

import codecs
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.ingest.compression import SUFFIXES, blocks, compression_of
from compoundry.pipelines.ingest.language import language_of
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.readers.base import MAX_LINE_BYTES
from compoundry.pipelines.readers.registry import format_named, recognise
from compoundry.pipelines.readers.text import TEXT, table_kind

HEAD_BYTES = 64 << 10
BLOCK_BYTES = 4 << 20
BOM = codecs.BOM_UTF8

_NOT_CORPORA = {
    "a PDF file": rb"%PDF-",
    "a zip archive or an office document": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "a tar archive": rb"(?s).{257}ustar[\0 ]",
    "an RTF document": rb"\{\\rtf",
    "an HTML page": rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)",
    "one JSON array, not JSON Lines": rb'\s*\[\s*\{\s*"',
    "a Git LFS pointer": rb"version https://git-lfs",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_WIDE_BOMS = {codecs.BOM_UTF32_LE: "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


class NotACorpus(CompoundryError):
    """An error for a file that the user named, and a note for one that lay in a folder."""

    def __init__(self, location: str, kind: str) -> None:
        cure = "Unpack it first" if "archive" in kind else "Check the path, or give --format"
        super().__init__(f"{location} is no corpus: it is {kind}. {cure}.")
        self.kind = kind


class CorpusFile(NamedTuple):
    location: str
    name: str  # for documents that have none of their own
    stored_bytes: int
    modified_ns: int
    size: int | None  # of the content; None until the file has been unpacked
    format: str
    encoding: str | None  # None for a binary format
    compression: str | None
    lang: str | None = None  # where its first words leave no doubt

    @property
    def wide(self) -> bool:
        return _is_wide(self.encoding)

    @property
    def seekable(self) -> bool:
        return not (self.compression or self.wide)


def _is_wide(encoding: str | None) -> bool:
    """Whether it must be recoded before it can be searched for ASCII."""
    return "<\n".encode(encoding or "utf-8") != b"<\n"


def identify(info: storage.FileInfo, name: str, settings: IngestSettings) -> CorpusFile:
    head = _first(blocks(info.location, None, HEAD_BYTES))
    compression = compression_of(head)
    try:
        return _identify(info, name, head, compression, settings)
    except NotACorpus as error:
        # A failed download must not pass for a stray file. One that a browser unpacked is read.
        if not compression and info.location.endswith(tuple(SUFFIXES)):
            raise CompoundryError(
                f"{info.location} is truncated or corrupt: it is {error.kind}, and no archive. "
                "Download or copy it again."
            ) from error
        raise


def _identify(
    info: storage.FileInfo,
    name: str,
    head: bytes,
    compression: str | None,
    settings: IngestSettings,
) -> CorpusFile:
    file = CorpusFile(
        info.location, name, info.size, info.modified_ns, info.size, "", None, compression
    )
    file = file._replace(encoding=settings.encoding_or("utf-8"))
    if head.startswith(b"PAR1"):
        file = file._replace(encoding=None)
    if not file.seekable:
        with closing(content(file, HEAD_BYTES)) as stream:
            head, more = next(stream, b""), next(stream, b"")
        file = file._replace(size=None if more else len(head))
        head += more
    head = head.removeprefix(BOM)
    if not head.strip() and file.size is not None and file.size <= HEAD_BYTES:
        raise NotACorpus(info.location, "empty")
    _refuse_other_kinds(info.location, head, forced=bool(settings.format))
    format_ = format_named(settings.format) if settings.format else recognise(head)
    if format_ in (None, TEXT) and not settings.format and (kind := table_kind(head)):
        raise NotACorpus(info.location, kind)
    if format_ is None:
        raise NotACorpus(info.location, "in no format that compoundry reads")
    encoding = format_.encoding and settings.encoding_or(format_.encoding)
    if encoding not in (None, "utf-8") and not settings.encoding and _has_utf8(head):
        raise CompoundryError(
            f"{info.location} is in UTF-8, but {format_.title} is read as {format_.encoding}. "
            "Give --encoding utf-8."
        )
    return file._replace(format=format_.name, encoding=encoding, lang=language_of(head))


def _first(stream: Iterator[bytes]) -> bytes:
    return next(stream, b"")


def _refuse_other_kinds(location: str, head: bytes, *, forced: bool) -> None:
    for mark, encoding in _WIDE_BOMS.items():
        if head.startswith(mark):
            raise CompoundryError(f"{location} is in {encoding}. Give --encoding {encoding}.")
    for kind, pattern in _NOT_CORPORA.items():
        if re.match(pattern, head) and not (forced and "HTML" in kind):
            raise NotACorpus(location, kind)
    sample = head[:8192]
    if not head.startswith(b"PAR1") and len(_CONTROL.findall(sample)) > max(2, len(sample) / 100):
        raise NotACorpus(location, "binary data")


def _has_utf8(head: bytes) -> bool:
    """Whether there are UTF-8 sequences and nothing against them, which Latin-1 would garble."""
    text = head[: head.rfind(b"\n") + 1].decode(errors="surrogateescape")
    return not text.isascii() and not re.search("[\udc80-\udcff]", text)


def content(
    file: CorpusFile, size: int = BLOCK_BYTES, span: tuple[int, int] | None = None
) -> Generator[bytes, None, None]:
    """The file unpacked, in blocks. Wide encodings come as UTF-8, and the others as they are."""
    stream = blocks(file.location, file.compression, size, span)
    if not file.wide:
        yield from stream
        return
    try:
        yield from (text.encode() for text in codecs.iterdecode(stream, file.encoding or ""))
    except UnicodeError as error:
        raise CompoundryError(
            f"{file.location} is not valid {file.encoding} ({error}). Check --encoding."
        ) from error


def read_head(file: CorpusFile) -> bytes:
    """Whole lines from the start of the file, as its reader is to see them."""
    head = _first(content(file, HEAD_BYTES))
    if len(head) >= HEAD_BYTES // 4 and file.size != len(head):
        head = head[: head.rfind(b"\n") + 1] or head
    encoding = "utf-8" if file.wide else file.encoding
    return head.removeprefix(BOM).decode(encoding, "ignore").encode() if encoding else head


def recode(file: CorpusFile, data: bytes, start: int) -> bytes:
    """`data`, which begins `start` bytes into the content, as UTF-8.

    A file that is said to be UTF-8 already is not checked here: its reader rejects the bad lines.
    """
    if file.encoding is None:
        return data
    if start == 0 and data[: len(BOM)] == BOM:
        data, start = data[len(BOM) :], len(BOM)
    if file.wide or file.encoding == "utf-8":
        return data
    try:
        return str(data, file.encoding).encode()
    except UnicodeDecodeError as error:
        raise CompoundryError(
            f"{file.location}, line {line_at(file, start + error.start)}: the byte "
            f"{data[error.start]:#04x} is not valid {file.encoding}. Check --encoding."
        ) from error


def line_at(file: CorpusFile, offset: int) -> int:
    """Slow, and so only for error messages."""
    line = 1
    for block in content(file):
        line += block.count(b"\n", 0, offset)
        offset -= len(block)
        if offset <= 0:
            break
    return line


def limit_lines(file: CorpusFile, stream: Iterable[bytes]) -> Iterator[bytes]:
    """The same blocks, unless a line is over the limit."""
    open_line = 0
    for block in stream:
        start = -open_line
        while file.encoding and len(block) - start > MAX_LINE_BYTES:
            start = block.rfind(b"\n", max(start, 0), start + MAX_LINE_BYTES + 1) + 1
            if not start:
                raise CompoundryError(
                    f"{file.location} has a line of over {MAX_LINE_BYTES >> 20} MB. "
                    "Check that it is a corpus, and break its text into paragraphs."
                )
        last = block.rfind(b"\n")
        open_line = len(block) - last - 1 + (open_line if last < 0 else 0)
        yield block
