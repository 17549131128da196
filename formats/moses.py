"""Moses phrase tables: `source ||| target ||| scores ||| ...`, plain or compressed."""

import io
from collections.abc import Collection, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

SEPARATOR = " ||| "
DIRECT_PROBABILITY = 2  # where P(target|source) is among the scores
BLOCK_BYTES = 1 << 22


class Translation(NamedTuple):
    source: list[str]  # lower-cased
    target: list[str]
    probability: float


def read_translations(location: storage.Location, words: Collection[str]) -> Iterator[Translation]:
    """The entries whose source starts and ends with one of `words`. The file is streamed."""
    location = storage.normalize(location)
    wanted = pa.array(list(words), pa.string())
    for before, fields in _entries(location):
        sources = pc.utf8_lower(pc.list_element(fields, 0))
        first = pc.replace_substring_regex(sources, " .*", "")
        for index in pc.indices_nonzero(pc.is_in(first, wanted)).to_pylist():
            source = sources[index].as_py().split()
            if source[-1] in words:
                _, target, scores, *_ = fields[index].as_py()
                try:
                    probability = float(scores.split()[DIRECT_PROBABILITY])
                except (ValueError, IndexError):
                    raise _not_an_entry(location, before + index) from None
                yield Translation(source, target.split(), probability)


def check_phrase_table(location: str) -> None:
    """Refuse a file that doesn't start as a phrase table does."""
    next(_entries(location), None)


def _entries(location: str) -> Iterator[tuple[int, pa.Array]]:
    """Blocks of lines, each line cut into fields, with the number of lines before them."""
    before = 0
    for lines in _blocks(location):
        fields = pc.split_pattern(lines, SEPARATOR, max_splits=3)
        blank = pc.equal(pc.utf8_trim_whitespace(lines), "")
        broken = pc.and_not(pc.less(pc.list_value_length(fields), 3), blank)
        if (index := pc.index(broken, True).as_py()) >= 0:
            raise _not_an_entry(location, before + index)
        yield before, fields
        before += len(lines)


def _blocks(location: str) -> Iterator[pa.Array]:
    system, path = storage.filesystem(location)
    try:
        with io.TextIOWrapper(system.open_input_stream(path), encoding="utf-8-sig") as file:
            while lines := file.readlines(BLOCK_BYTES):
                yield pa.array(lines, pa.string())
    except (OSError, UnicodeDecodeError) as error:
        raise CompoundryError(
            f"Cannot read {location}: {error}. Give a phrase table in UTF-8, plain or as .gz."
        ) from error


def _not_an_entry(location: str, index: int) -> CompoundryError:
    return CompoundryError(
        f"{location}, line {index + 1}: this is not an entry of a Moses phrase table, which is "
        "`source ||| target ||| scores` with at least three scores. Check the file."
    )
