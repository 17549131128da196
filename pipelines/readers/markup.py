"""What the readers of tagged text share: finding documents, attributes and entities."""

import html
import re
import unicodedata
from collections.abc import Iterator

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import (
    MAX_DOCUMENT_BYTES,
    Piece,
    RawDocument,
    Reading,
    Reject,
)

EXCERPT_BYTES = 120
# Possessive, and stopped by the next "<", so that unbalanced brackets cost linear time.
TAG = re.compile(r"</?[A-Za-z]\w*+(?:\s*+/?>|\s[^<>=]*+=[^<>]*+>)")
_ENTITY = re.compile(r"&#?\w{1,32};")
_ATTRIBUTE = re.compile(r"""\s([\w:]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_PROLOGUE = re.compile(
    rb"(?:\s++|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*+>)*+", re.S
)


def reject(reading: Reading, reason: str, line: int, data: bytes) -> None:
    reading.rejects.append(Reject(reason, line, data[:EXCERPT_BYTES].decode(errors="replace")))


def decode(reading: Reading, line: int, data: bytes) -> str | None:
    """The text of one document or sentence, or None if it had to be rejected."""
    if len(data) > MAX_DOCUMENT_BYTES:
        reject(reading, "document too long", line, data)
        return None
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        reject(reading, "not UTF-8", line, data[max(error.start - 40, 0) :])
        return None


def add_text(reading: Reading, name: str, text: str) -> None:
    """Add a document, with single spaces, no empty lines, and accents as lists have them."""
    text = unicodedata.normalize("NFC", text)
    paragraphs = [" ".join(words) for line in text.splitlines() if (words := line.split())]
    if paragraphs:
        reading.texts.append(RawDocument(name, "\n".join(paragraphs)))
    else:
        reading.skipped["no text"] += 1


def elements(
    piece: Piece, opening: re.Pattern[bytes], closing: bytes, reading: Reading, *, root: bool
) -> Iterator[tuple[int, str]]:
    """The first line and the text of each document, tags included.

    Unless the format has a `root` element, nothing may stand between documents.
    """
    data = piece.data
    starts = [match.start() for match in opening.finditer(data)]
    line, done = 1, 0
    for start, limit in zip([0, *starts], [*starts, len(data)], strict=True):
        line += data.count(b"\n", done, start)
        done = end = start
        if start < limit and opening.match(data, start):
            end = data.find(closing, start, limit)
            if end < 0:
                reject(reading, "document not closed", line, data[start:limit])
                continue
            end += len(closing)
            if text := decode(reading, line, data[start:end]):
                yield line, text
        rest = data[end:limit]
        if closing in rest or not (root or _is_filler(rest)):
            place = line + data.count(b"\n", start, limit - len(rest.lstrip()))
            reject(reading, "text outside a document", place, rest.lstrip())


def _is_filler(data: bytes) -> bool:
    """Tags that wrap the documents, or the byte-order mark of a file that was appended."""
    return not re.sub(rb"<[^<>]*+>|\xef\xbb\xbf", b"", data).strip()


def attributes(element: str) -> dict[str, str]:
    """Those of the opening tag, which has the first line to itself or ends at the first ">"."""
    line = element.partition("\n")[0].rstrip()
    tag = line if line.count("<") == 1 and line.endswith(">") else line.partition(">")[0]
    return {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def unescape(text: str) -> str:
    """Resolve entities. A bare "&" stays, even in "&notes", where HTML would see "&not"."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def starts_with_element(start: bytes, name: bytes) -> bool:
    """Whether `name` is the first element, after any declarations and comments."""
    prologue = _PROLOGUE.match(start)
    rest = start[prologue.end() :] if prologue else start
    return re.match(rb"<%s[\s>]" % name, rest) is not None


def refuse_entities(piece: Piece) -> None:
    if b"<!ENTITY" in piece.head or b"<!ENTITY" in piece.data:
        raise CompoundryError(
            f"{piece.source} declares XML entities, which can expand without limit and are "
            "refused. Use the corpus as it was distributed, or remove the <!ENTITY> lines."
        )
