"""Plain text, and the <doc> files that WikiExtractor writes."""

import re
from itertools import pairwise

from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.layout import sample_lines

WRAP_WIDTHS = range(40, 161)
FULL_LINE = 0.7  # of the wrapping width, with the next word added

_SENTENCE_END = re.compile(r"""[.!?:…]["'”’»“«)\]]{0,3}$""")
_MARKUP = re.compile(rb'\s*+(<[?!]|<\w+[\s>]|%PDF|\{\\rtf|\[?\s*+\{\s*+")')
_DOC = re.compile(rb"<doc(?:>| \w+=)")
# Letters fill these too, but the parser would take their tags and numbers for words.
_TABLE_LINES = {
    "CoNLL with spaces in place of its tabs": rb"\d++(?: ++\S++){5} ++[\d_]++ ++\S.*",
    "a list of words with tags or labels": rb"\S++\t\S++|(?:\S++ ){1,3}[A-Z][A-Z0-9$_-]*+",
    "text with a tag on each word": rb"(?:\S{1,60}[/_|][^\sa-z/_|]{1,8}(?: ++|$)){2,}+",
}
_CSV_ROW = re.compile(rb'"?\w*+"?(?:[,;\t]"?\w++"?)++\r?\n')


def table_kind(start: bytes) -> str | None:
    """What a file is, if it would pass for plain text and is not."""
    lines = [line for line in sample_lines(start) if not line.startswith(b"#")]
    for kind, pattern in _TABLE_LINES.items():
        if len(lines) > 1 and 2 * sum(bool(re.fullmatch(pattern, x)) for x in lines) > len(lines):
            return kind
    return "a table of separated values" if _CSV_ROW.match(start) else None


def _is_text(start: bytes) -> bool:
    """Mostly letters, and not a table or markup that no other reader knew."""
    if _MARKUP.match(start):
        return False
    lines = [line.strip() for line in start.splitlines() if line.strip()]
    if 2 * sum(line.count(b"\t") > 1 for line in lines) > len(lines):
        return False
    letters = len(re.sub(rb"[^A-Za-z\x80-\xff]+", b"", start))
    return 2 * letters > len(b"".join(start.split()))


def _ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line[-4:]) is not None


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.partition(" ")[0]) > FULL_LINE * width


def wrap_width(sample: str) -> int | None:
    """The width at which the text is hard-wrapped. None if each line stands alone."""
    lines = [line.strip() for line in sample.splitlines()]
    inner = [pair for pair in pairwise(lines) if all(pair)]
    broken = [(line, following) for line, following in inner if not _ends_sentence(line)]
    if 2 * len(broken) <= len(inner) or not re.search(r"[.!?]\W?(\s|$)", sample):
        return None
    width = sorted(len(line) for line, _ in inner)[len(inner) * 9 // 10]
    if width >= WRAP_WIDTHS.stop:
        return None
    continued = sum(following[0].islower() for _, following in broken) > len(broken) / 2
    full = sum(_is_full(*pair, width) for pair in broken) > len(broken) * 0.8
    # Headlines are of even length too, but start with capitals. Lower-cased text has none.
    if sample.islower():
        return width if full and width in WRAP_WIDTHS else None
    some_continued = sum(following[0].islower() for _, following in broken) > len(broken) / 5
    return width if continued or (full and some_continued and width in WRAP_WIDTHS) else None


def unwrap(text: str, width: int = 0) -> str:
    """Put each paragraph on one line. It ends at a blank line, or at one well short of `width`."""
    lines = [line.strip() for line in text.splitlines()]
    parts = []
    for line, following in pairwise([*lines, ""]):
        if not (line and following):
            joint = "\n"
        elif line[-1] == "-" and line[-2:-1].isalpha() and following[0].isalpha():
            joint = ""
        else:
            joint = " " if following[0].islower() or _is_full(line, following, width) else "\n"
        parts += [line, joint]
    return "".join(parts)


def _read_text(piece: Piece) -> Reading:
    reading = Reading()
    lines = (
        markup.decode(reading, *numbered) for numbered in enumerate(piece.data.split(b"\n"), 1)
    )
    text = "\n".join(line or "" for line in lines).replace("\ufeff", "")
    if width := wrap_width(piece.head.decode(errors="ignore")):
        text = unwrap(text, width)
    markup.add_text(reading, piece.name, text)
    return reading


def _read_wikiextractor(piece: Piece) -> Reading:
    reading = Reading()
    for line, element in markup.elements(piece, _DOC, b"</doc>", reading, root=False):
        attributes = markup.attributes(element)
        body = element.removesuffix("</doc>")
        # Titles are not always escaped, so the tag may hold a ">".
        tag = re.match(r'<doc[^\n]*?">[ \r]*\n|[^>]*>?', body)
        text = markup.TAG.sub("", markup.unescape(body[tag.end() if tag else 0 :]))
        markup.add_text(reading, attributes.get("id") or f"{piece.name}:{line}", text)
    return reading


TEXT = Format(
    name="text",
    title="plain text",
    recognises=_is_text,
    read=_read_text,
    boundary=re.compile(rb"(?<=\n)\r?\n"),
    fallback=re.compile(rb"(?<=\n)[^\n]"),
    raw=True,
)
WIKIEXTRACTOR = Format(
    name="wikiextractor",
    title="WikiExtractor text",
    recognises=lambda start: markup.starts_with_element(start, b"doc"),
    read=_read_wikiextractor,
    boundary=_DOC,
    raw=True,
)
