"""Context strings: the words around both constituents of a compound in one sentence."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.errors import CompoundryError
from compoundry.formats.lexicon import Lexicon, last_word
from compoundry.formats.parquet import decoded
from compoundry.formats.spelling import spellings
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.counting import compact, dictionary
from compoundry.pipelines.prefilter import read_likely_sentences
from compoundry.pipelines.scans import ADJECTIVE, LETTERS, MAX_GAP, NOUN, VERB, first_rows, spans
from compoundry.pipelines.tokens import Tokens, Words
from compoundry.pipelines.word_stream import STREAM_COLUMNS, WordStream, word_stream

Pair = tuple[str, str]
CONTEXT_COLUMNS = ["document", "sentence", *STREAM_COLUMNS]
# Joins a string's tokens while it is deduplicated. No lemma holds it.
_SEPARATOR = "\t"


@dataclass(frozen=True)
class ContextSettings:
    max_gap: int = MAX_GAP
    window: int = 5  # words kept on either side
    any_tag: bool = False  # also take a constituent that is tagged as an adjective or a verb

    def __post_init__(self) -> None:
        if min(self.max_gap, self.window) < 0:
            raise CompoundryError("max_gap and window count words, so give 0 or more.")


@dataclass(frozen=True)
class PairSearch:
    """The pairs to search for, and the corpus words that stand for each constituent."""

    pairs: Sequence[Pair]
    keys: dict[str, Sequence[str]]
    settings: ContextSettings

    @classmethod
    def of(
        cls, pairs: Sequence[Pair], lexicon: Lexicon | None, settings: ContextSettings | None = None
    ) -> "PairSearch":
        keys: dict[str, Sequence[str]] = {
            word: sorted({*spellings(last_word(word)), *(lexicon.lemmas(word) if lexicon else ())})
            for word in sorted({word for pair in pairs for word in pair})
        }
        return cls(pairs, keys, settings or ContextSettings())

    @cached_property
    def vocabulary(self) -> pa.StringArray:
        return pa.array(sorted({key for keys in self.keys.values() for key in keys}), pa.string())

    @cached_property
    def index(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted rows of (earlier key, later key, pair, head first), and each key's first row."""
        number = {key: at for at, key in enumerate(self.vocabulary.to_pylist())}
        rows = [
            row
            for pair, (modifier, head) in enumerate(self.pairs)
            for m in self.keys[modifier]
            for h in self.keys[head]
            for row in [(number[m], number[h], pair, 0), (number[h], number[m], pair, 1)]
        ]
        entries = np.array(sorted(rows), np.int32).reshape(-1, 4)
        return entries, np.searchsorted(entries[:, 0], np.arange(len(number) + 1))

    def _keys_of(self, words: Words) -> np.ndarray:
        return pc.index_in(words.values, self.vocabulary).fill_null(-1).to_numpy().take(words.ids)

    def matches(self, stream: WordStream) -> np.ndarray:
        """Rows of (pair, the modifier's place in the stream, the head's), by sentence."""
        keys = np.where(stream.classes == NOUN, self._keys_of(stream.lemmas), np.int32(-1))
        if self.settings.any_tag:
            mistagged = (stream.classes == ADJECTIVE) | (stream.classes == VERB)
            keys = np.where(mistagged, self._keys_of(stream.forms), keys)
        places = np.flatnonzero(keys >= 0)
        reach = self.settings.max_gap + 1
        found = _closest(places, keys, stream.sentences, *self.index, len(self.pairs), reach)
        return found.reshape(-1, 3)


@numba.njit(cache=True, nogil=True)
def _closest(
    places: np.ndarray,
    keys: np.ndarray,
    sentences: np.ndarray,
    entries: np.ndarray,
    bounds: np.ndarray,
    pairs: int,
    reach: int,
) -> np.ndarray:
    found = [0][:0]
    latest = np.full(pairs, -1)  # where in `found` each pair's last match is
    for candidate, left in enumerate(places):
        low, high = bounds[keys[left]], bounds[keys[left] + 1]
        for right in places[candidate + 1 :]:
            if right - left > reach or sentences[right] != sentences[left]:
                break
            entry = low + np.searchsorted(entries[low:high, 1], keys[right])
            while entry < high and entries[entry, 1] == keys[right]:
                pair = entries[entry, 2]
                modifier, head = (right, left) if entries[entry, 3] else (left, right)
                at = latest[pair]
                if at < 0 or sentences[found[at + 1]] != sentences[left]:
                    latest[pair] = len(found)
                    found.append(pair)
                    found.append(modifier)
                    found.append(head)
                elif right - left < abs(found[at + 1] - found[at + 2]):
                    found[at + 1], found[at + 2] = modifier, head
                entry += 1
    return np.array(found)


def context_strings(tokens: Tokens, search: PairSearch, *, first_row: int = 0) -> pa.Table:
    """One row for each sentence and pair, for `distinct_contexts`. Needs `CONTEXT_COLUMNS`.

    `first_row` is where these tokens start in the corpus.
    """
    stream = word_stream(tokens)
    pairs, modifiers, heads = search.matches(stream).T
    sentences, window = stream.sentences[heads], search.settings.window
    starts = np.maximum(
        np.minimum(modifiers, heads) - window, np.searchsorted(stream.sentences, sentences)
    )
    stops = np.minimum(
        np.maximum(modifiers, heads) + window + 1,
        np.searchsorted(stream.sentences, sentences, side="right"),
    )
    places, bounds = spans(starts, stops)
    shift = starts - bounds[:-1]

    lemmas = pa.concat_arrays([stream.lemmas.values, pa.array(["M", "H"])])
    codes = stream.lemmas.ids[places] * len(LETTERS) + stream.classes[places]
    codes[modifiers - shift] = (len(lemmas) - 2) * len(LETTERS) + NOUN
    codes[heads - shift] = (len(lemmas) - 1) * len(LETTERS) + NOUN
    ids, used = compact(codes, len(lemmas) * len(LETTERS))
    symbols = pc.binary_join_element_wise(
        lemmas.take(used // len(LETTERS)), pa.array(list(LETTERS)).take(used % len(LETTERS)), ":"
    )
    strings = pa.ListArray.from_arrays(bounds, symbols.take(ids))
    rows = stream.rows[heads]
    documents = tokens.words("document")
    return pa.table(
        {
            "text": pc.binary_join(strings, _SEPARATOR),
            "modifier": dictionary(pairs, pa.array([m for m, _ in search.pairs], pa.string())),
            "head": dictionary(pairs, pa.array([h for _, h in search.pairs], pa.string())),
            "document": dictionary(documents.ids[rows], documents.values),
            "sentence": tokens.numbers("sentence")[rows],
            "row": rows + first_row,
        }
    )


def first_occurrences(strings: pa.Table) -> pa.Table:
    """The earliest row for each pair and text, by pair and then in corpus order."""
    order = [("modifier", "ascending"), ("head", "ascending"), ("row", "ascending")]
    strings = decoded(strings).sort_by(order)
    numbered = strings.append_column("number", pa.array(np.arange(strings.num_rows)))
    groups = numbered.group_by(["modifier", "head", "text"], use_threads=False)
    return strings.take(np.sort(groups.aggregate([("number", "min")])["number_min"].to_numpy()))


def distinct_contexts(strings: pa.Table) -> pa.Table:
    """The rows of the `contexts` table."""
    first = first_occurrences(strings)
    tokens = pc.split_pattern(first["text"], _SEPARATOR)
    return first.select(["modifier", "head", "document", "sentence"]).add_column(
        2, "tokens", tokens
    )


def unscreened_pairs(tokens: StoredTable, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose sentences `ingest --only-pairs` may have left out."""
    details = tokens.record.details
    if not any(details["screened"]):
        return []
    kept = {(modifier, head) for modifier, head in details["only_pairs"]}
    return [pair for pair in pairs if pair not in kept]


def require_screened(tokens: StoredTable, pairs: Sequence[Pair], settings: ContextSettings) -> None:
    """Refuse a search for contexts in sentences that `ingest --only-pairs` left out."""
    if settings.max_gap > MAX_GAP and any(tokens.record.details["screened"]):
        raise CompoundryError(
            f"{tokens.directory} was ingested with --only-pairs, which keeps a sentence only if at "
            f"most {MAX_GAP} words lie between the constituents. Give `extract` a --max-gap of "
            f"{MAX_GAP} or less, or run `compoundry ingest` again without --only-pairs."
        )
    if missing := unscreened_pairs(tokens, pairs):
        raise CompoundryError(
            f"{tokens.directory} was ingested with --only-pairs, and that list lacks "
            f"{len(missing):,} of these pairs, such as '{' '.join(missing[0])}'. "
            "Run `compoundry ingest` again with a list that has them all."
        )


def find_contexts(
    tokens: StoredTable,
    pairs: Sequence[Pair],
    lexicon: Lexicon,
    settings: ContextSettings | None = None,
) -> pa.Table:
    """The `contexts` rows of a few pairs, searched here and now, and not stored."""
    search = PairSearch.of(list(dict.fromkeys(pairs)), lexicon, settings)
    require_screened(tokens, pairs, search.settings)

    def search_file(file: str, first_row: int) -> pa.Table:
        likely = read_likely_sentences(
            file, CONTEXT_COLUMNS, search.pairs, search.keys, by_form=search.settings.any_tag
        )
        return context_strings(likely, search, first_row=first_row)

    starts = first_rows(tokens)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return distinct_contexts(pa.concat_tables(pool.map(search_file, starts, starts.values())))
