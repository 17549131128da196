"""Finding, without parsing, the sentences of raw text that could hold a listed pair."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.parsing.inflections import FOLDED_LETTERS, Inflector
from compoundry.pipelines.parsing.paragraphs import rough_sentences
from compoundry.pipelines.scans import MAX_GAP, spans

_NOT_A_WORD = r"[^\pL\pN\pM]+"
# What surely leaves a word in a context string. "U.S." and "3.5" leave none.
_COUNTED_WORD = r"""^[("“]?\pL+(-\pL+)*[)"”,;:]*$|^\pN+[),;:]*$"""


class Screen:
    def __init__(
        self, pairs: Sequence[tuple[str, str]], inflector: Inflector, *, max_gap: int = MAX_GAP
    ) -> None:
        self.max_gap = max_gap
        words = list(dict.fromkeys(chain.from_iterable(pairs)))
        number = {word: at for at, word in enumerate(words)}
        self.word_count = len(words)
        ends = np.array([[number[m], number[h]] for m, h in pairs], np.int64).reshape(-1, 2)
        self.pair_keys = pa.array(np.concatenate([self._key(*ends.T), self._key(*ends.T[::-1])]))

        forms = [sorted(inflector.forms(word)) for word in words]
        owners = np.repeat(np.arange(len(words)), [len(group) for group in forms])
        # "x-ray" and "o'clock" are looked for by their last part.
        parts, sources = _parts(pa.array(chain.from_iterable(forms), pa.string()))
        last = np.flatnonzero(np.diff(sources, append=-1))
        self.forms = pa.table({"part": parts.take(last), "word": owners[sources[last]]})

    def _key(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first * self.word_count + second

    def excerpts(self, paragraphs: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The runs of sentences that are worth parsing, and the paragraph that each is from."""
        cut = [rough_sentences(paragraph) for paragraph in paragraphs]
        sentences = list(chain.from_iterable(cut))
        sources = np.repeat(np.arange(len(cut)), [len(parts) for parts in cut])
        chosen = self._candidates(pa.array(sentences, pa.large_string()))
        opens = (np.diff(chosen, prepend=-2) > 1) | (np.diff(sources[chosen], prepend=-1) > 0)
        runs = np.split(chosen, np.flatnonzero(opens))[1:]
        return ["".join(sentences[run[0] : run[-1] + 1]) for run in runs], sources[chosen[opens]]

    def _candidates(self, sentences: pa.Array) -> np.ndarray:
        """The sentences in which the forms of some pair's two words lie close enough."""
        split = pc.ascii_split_whitespace(sentences)
        chunks = pc.list_flatten(split).dictionary_encode()
        ids = chunks.indices.to_numpy()
        places, words = self._constituents(chunks.dictionary.cast(pa.string()), ids)
        owners = pc.list_parent_indices(split).to_numpy()[places]
        counted = pc.match_substring_regex(chunks.dictionary, _COUNTED_WORD)
        counted = counted.to_numpy(zero_copy_only=False)[ids]
        through = np.cumsum(counted)[places]
        before = through - counted[places]

        found = np.zeros(len(sentences), bool)
        left, step = np.arange(len(places)), 0
        while len(left):
            step += 1
            left = left[left + step < len(places)]
            near = before[left + step] - through[left] <= self.max_gap
            left = left[near & (owners[left + step] == owners[left]) & ~found[owners[left]]]
            keys = self._key(words[left], words[left + step])
            listed = pc.is_in(keys, self.pair_keys).to_numpy(zero_copy_only=False)
            found[owners[left[listed]]] = True
        return np.flatnonzero(found)

    def _constituents(self, chunks: pa.Array, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where among `ids` listed words may be, in order, and which words."""
        parts, sources = _parts(chunks)
        hits = pa.table({"part": parts, "number": np.arange(len(parts))}).join(
            self.forms, "part", join_type="inner", use_threads=False
        )
        hits = hits.group_by(["number", "word"], use_threads=False).aggregate([]).sort_by("number")
        bounds = np.searchsorted(sources[hits["number"].to_numpy()], np.arange(len(chunks) + 1))
        places = np.flatnonzero(np.diff(bounds).astype(bool)[ids])
        rows, offsets = spans(bounds[ids[places]], bounds[ids[places] + 1])
        return np.repeat(places, np.diff(offsets)), hits["word"].to_numpy()[rows]


def _parts(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The runs of letters and digits in the texts, folded, and the text that each is from."""
    texts = pc.utf8_lower(texts)
    for letter, plain in FOLDED_LETTERS.items():
        texts = pc.replace_substring(texts, letter, plain)
    split = pc.split_pattern_regex(texts, _NOT_A_WORD)
    parts = pc.list_flatten(split)
    filled = pc.not_equal(parts, "")
    return parts.filter(filled), pc.list_parent_indices(split).filter(filled).to_numpy()
