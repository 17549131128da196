"""The compiled pass over files that hold one token a line, in tab-separated columns."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.pipelines.readers.base import MAX_LINE_BYTES
from compoundry.pipelines.readers.bytescan import (
    BLOCK,
    as_word,
    compiled,
    inlined,
    lowest_bit,
    separators,
    word_at,
)
from compoundry.pipelines.readers.layout import Layout
from compoundry.pipelines.tokens import MAX_SENTENCE_TOKENS

REASONS = (
    "",
    "wrong number of columns",
    "bad token number",
    "empty word",
    "bad head",
    "head out of range",
    "cycle of heads",
    "sentence too long",
    "line too long",
    "not UTF-8",
)
_FINE, _COLUMNS, _NUMBER, _EMPTY, _HEAD, _RANGE, _CYCLE, _LONG, _WIDE, _BYTES = range(len(REASONS))
_TOKEN, _IGNORED, _BREAK, _DOCUMENT, _GLUE = range(5)
_NO_NUMBER, _UNDERSCORE = -2, -1

_BOM = as_word(b"\xef\xbb\xbf")
_NO_SPACE, _NO_SPACE_END = as_word(b"SpaceAft"), as_word(b"After=No")
_NEWDOC, _TEXT, _DOC = as_word(b"newdoc"), as_word(b"text"), as_word(b"doc")
_S, _P, _G = as_word(b"s"), as_word(b"p"), as_word(b"g")
_HASH, _LESS, _MORE, _SLASH, _HYPHEN, _DOT, _LOW_LINE, _SPACE, _ZERO, _RETURN = b"#<>/-._ 0\r"


class Scan(NamedTuple):
    """Where the scanner writes."""

    # One row a token.
    document: np.ndarray  # 0 before the first document line
    sentence: np.ndarray
    position: np.ndarray
    head_offset: np.ndarray
    space_after: np.ndarray
    word_spans: np.ndarray
    label_spans: np.ndarray  # empty for a token without a head column
    # The span of each line that opens a document.
    documents: np.ndarray
    # The reason, line number and span of the first fault in each bad sentence.
    rejects: np.ndarray


def scan(data: np.ndarray, layout: Layout, *, most_rejects: int) -> tuple[Scan, int]:
    """The good sentences' tokens, and the number of line ends. Gives up at `most_rejects`."""
    # Bounds from the shortest possible lines. Pages that are never touched cost nothing.
    rows = len(data) // layout.columns + 1
    out = Scan(
        document=np.empty(rows, np.int32),
        sentence=np.empty(rows, np.int32),
        position=np.empty(rows, np.int16),
        head_offset=np.empty(rows, np.int16),
        space_after=np.empty(rows, np.bool_),
        word_spans=np.empty((rows, 2), np.int32),
        label_spans=np.empty((rows, 2), np.int32),
        documents=np.empty((rows, 2), np.int32),
        rejects=np.empty((most_rejects, 4), np.int32),
    )
    scratch = (
        np.empty(layout.columns + 1, np.int64),  # where each column starts, then the next line
        np.empty(MAX_SENTENCE_TOKENS + 1, np.int32),  # heads
        np.empty(MAX_SENTENCE_TOKENS + 1, np.int32),  # visits, in the search for cycles
        np.empty((MAX_SENTENCE_TOKENS + 1, 3), np.int32),  # each token's line number and span
    )
    tokens, documents, rejects, lines = _scan(data, layout, _invalid_bytes(data), out, scratch)
    counts = [*[tokens] * 7, documents, rejects]
    return Scan(*(array[:count] for array, count in zip(out, counts, strict=True))), lines


def _invalid_bytes(data: np.ndarray) -> np.ndarray:
    """A place in each line that is not UTF-8, and then one past the data."""
    places = []
    # Unlike `bytes.decode`, Arrow's check makes no copy and releases the GIL.
    buffers = [None, pa.py_buffer(np.array([0, len(data)])), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        for match in re.finditer(rb"[\x80-\xff].*", data.data):
            try:
                match[0].decode()
            except UnicodeDecodeError:
                places.append(match.start())
    return np.array([*places, len(data) + 1])


@inlined
def _number(data: np.ndarray, start: int, end: int) -> int:
    if end - start == 1 and data[start] == _LOW_LINE:
        return _UNDERSCORE
    value = 0
    for at in range(start, end):
        digit = data[at] - _ZERO
        if digit < 0 or digit > 9:
            return _NO_NUMBER
        value = min(value * 10 + digit, 1 << 30)
    return value if end > start else _NO_NUMBER


@inlined
def _space_follows(data: np.ndarray, start: int, end: int) -> bool:
    for at in range(start, end - 12):
        if word_at(data, at, end) == _NO_SPACE and word_at(data, at + 5, end) == _NO_SPACE_END:
            return False
    return True


@inlined
def _skip_blanks(data: np.ndarray, at: int, end: int) -> int:
    while at < end and data[at] <= _SPACE:
        at += 1
    return at


@inlined
def _name_at(data: np.ndarray, start: int, end: int) -> np.uint64:
    stop = start
    while stop < end and data[stop] > _SPACE and data[stop] != _MORE and data[stop] != _SLASH:
        stop += 1
    return word_at(data, start, stop)


@inlined
def _line_kind(data: np.ndarray, start: int, end: int, markup: bool, full: bool) -> int:
    """`full` is whether the line has a token's number of columns."""
    if _skip_blanks(data, start, end) == end:
        return _BREAK
    if not markup:
        if data[start] != _HASH:
            return _TOKEN
        name = _name_at(data, _skip_blanks(data, start + 1, end), end)
        return _DOCUMENT if name == _NEWDOC else _IGNORED
    while data[end - 1] <= _SPACE:
        end -= 1
    if full or data[start] != _LESS or data[end - 1] != _MORE:
        return _TOKEN
    closes = data[start + 1] == _SLASH
    name = _name_at(data, start + 1 + closes, end)
    if name in (_TEXT, _DOC):
        return _BREAK if closes else _DOCUMENT
    if name in (_S, _P):
        return _BREAK
    return _GLUE if name == _G else _IGNORED


@inlined
def _tree_fault(heads: np.ndarray, length: int, visits: np.ndarray) -> tuple[int, int]:
    """A reason and a position. `heads` counts from 1, and a sentence may lack heads altogether."""
    parsed = heads[1] != _UNDERSCORE
    for position in range(1, length + 1):
        visits[position] = 0
        if heads[position] > length:
            return _RANGE, position
        if (heads[position] != _UNDERSCORE) != parsed:
            return _HEAD, position
    visits[0] = -1
    for position in range(1, length + 1 if parsed else 0):
        at = position
        while visits[at] == 0:
            visits[at] = position
            at = heads[at]
        if visits[at] == position:
            return _CYCLE, at
    return _FINE, 0


@inlined
def _range_end(data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The two numbers of a multiword range "3-4". An empty node "3.1" gives zeros."""
    for at in range(start, end):
        if data[at] == _HYPHEN or data[at] == _DOT:
            low, high = _number(data, start, at), _number(data, at + 1, end)
            if low >= 0 and high > 0:
                return (low, high) if data[at] == _HYPHEN else (0, 0)
    return _NO_NUMBER, 0


@compiled
def _scan(
    data: np.ndarray,
    layout: Layout,
    invalid: np.ndarray,
    out: Scan,
    scratch: tuple[np.ndarray, ...],
) -> tuple[int, int, int, int]:
    document, sentence, position, head_offset, space_after = out[:5]
    word_spans, label_spans, documents, rejects = out[5:]
    columns = layout.columns
    starts, heads, visits, places = scratch
    tokens = document_count = reject_count = line = next_invalid = 0
    length = sentence_document = sentence_number = range_last = following = 0
    range_space = True
    fault = _FINE

    while reject_count < len(rejects):
        # Past the data comes one blank line, which closes the last sentence.
        finished = following > len(data)
        start = block = min(following, len(data))
        tab_count = 0
        while True:
            tabs, ends = separators(data, block)
            tabs &= (ends - 1) & ~ends
            while tabs:
                tab_count += 1
                if tab_count <= columns:
                    starts[tab_count] = block + lowest_bit(tabs) + 1
                tabs &= tabs - 1
            if ends:
                break
            block += BLOCK
        end = block + lowest_bit(ends)
        following = end + 1
        line += 1
        while end > start and data[end - 1] == _RETURN:
            end -= 1
        while word_at(data, start, min(start + 3, end)) == _BOM:
            start += 3
        starts[0] = start
        full = tab_count == columns - 1
        if full:
            starts[columns] = end + 1
        elif tab_count >= columns:
            full = _skip_blanks(data, starts[columns], end) == end

        kind = _TOKEN
        if not full or data[start] <= _HASH:
            kind = _line_kind(data, start, end, layout.markup, full)
        number, last = length + 1, -1
        if kind == _TOKEN and full and layout.number >= 0:
            first, stop = starts[layout.number], starts[layout.number + 1] - 1
            number = _number(data, first, stop)
            if number == _NO_NUMBER:
                number, last = _range_end(data, first, stop)

        # Token 1 opens a sentence even where the blank line before it is missing.
        restarts = kind == _TOKEN and number == 1 and length > 0
        if kind in (_BREAK, _DOCUMENT) or restarts:
            culprit = 0
            if length and not fault:
                fault, culprit = _tree_fault(heads, length, visits)
            if fault:
                rejects[reject_count, 0] = fault
                for item in range(3):
                    rejects[reject_count, item + 1] = places[culprit, item]
                reject_count += 1
            elif length:
                if sentence_document != document_count:
                    sentence_document, sentence_number = document_count, 0
                sentence_number += 1
                for row in range(tokens, tokens + length):
                    document[row] = document_count
                    sentence[row] = sentence_number
                tokens += length
            length = range_last = 0
            fault = _FINE
        if finished:
            break
        if kind == _DOCUMENT:
            # A document without tokens gives its row to the next.
            if document_count == sentence_document:
                document_count += 1
            documents[document_count - 1, 0], documents[document_count - 1, 1] = start, end
        elif kind == _GLUE and length:
            space_after[tokens + length - 1] = False
        if kind != _TOKEN or fault or last == 0:
            continue

        head = _UNDERSCORE
        if full and layout.head >= 0 and last < 0:
            head = _number(data, starts[layout.head], starts[layout.head + 1] - 1)
        while invalid[next_invalid] < start:
            next_invalid += 1
        if end - start > MAX_LINE_BYTES:
            fault = _WIDE
        elif invalid[next_invalid] < end:
            fault = _BYTES
        elif not full:
            fault = _COLUMNS
        elif number != length + 1:
            fault = _NUMBER
        elif starts[layout.first_word + 1] - starts[layout.first_word] == 1:
            fault = _EMPTY
        elif head == _NO_NUMBER:
            fault = _HEAD
        elif number > MAX_SENTENCE_TOKENS:
            fault = _LONG
        place = 0 if fault else number
        places[place, 0], places[place, 1], places[place, 2] = line, start, end
        if fault:
            continue

        space = layout.misc < 0 or _space_follows(data, starts[layout.misc], end)
        if last > 0:
            range_last, range_space = last, space
            continue
        row = tokens + length
        length += 1
        heads[number] = head
        position[row] = number
        head_offset[row] = head - number if head > 0 else 0
        space_after[row] = space if number > range_last else number == range_last and range_space
        word_spans[row, 0] = starts[layout.first_word]
        word_spans[row, 1] = starts[layout.last_word + 1] - 1
        label_spans[row, 0] = starts[layout.label] if head >= 0 else start
        label_spans[row, 1] = starts[layout.label + 1] - 1 if head >= 0 else start
    return tokens, document_count, reject_count, line - 2
