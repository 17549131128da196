"""Finding many pairs of words in a text at once, with slop."""

from typing import NamedTuple

import numba
import numpy as np


class Matches(NamedTuple):
    queries: np.ndarray
    firsts: np.ndarray  # where the query's first word is
    seconds: np.ndarray

    def select(self, which: np.ndarray) -> "Matches":
        return Matches(*(column[which] for column in self))

    @property
    def slops(self) -> np.ndarray:
        """Adjacent is 0, one word between is 1, and swapped is 2."""
        return np.abs(self.seconds - self.firsts - 1)


class PairIndex:
    """Entries of (first word, second word, query). A text is an array of words; -1 is any other."""

    def __init__(self, entries: np.ndarray, words: int) -> None:
        ordered = entries[np.lexsort(entries.T[::-1])]
        firsts, self._seconds, self._queries = np.ascontiguousarray(ordered.T)
        # These have a last entry that matches nothing, for word -1.
        self._starts = np.append(np.searchsorted(firsts, np.arange(words)), 0)
        self._ends = np.append(np.searchsorted(firsts, np.arange(words), side="right"), 0)
        self._is_second = np.bincount(self._seconds, minlength=words + 1) > 0

    @classmethod
    def of_single_words(cls, entries: np.ndarray, words: int) -> "PairIndex":
        """From (word, query), for `single_words`."""
        return cls(entries[:, [0, 0, 1]], words)

    def at(self, text: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> Matches:
        """The matches among these pairs of places."""
        lows, counts = _look_up(
            text[firsts], text[seconds], self._starts, self._ends, self._seconds
        )
        hits = np.flatnonzero(counts)
        counts = counts[hits]
        pairs = np.repeat(hits, counts)
        entries = np.repeat(lows[hits] - (np.cumsum(counts) - counts), counts) + np.arange(
            len(pairs)
        )
        return Matches(self._queries[entries], firsts[pairs], seconds[pairs])

    def single_words(self, text: np.ndarray) -> Matches:
        places = np.flatnonzero(self._is_second.take(text))
        return self.at(text, places, places)

    def within(self, text: np.ndarray, sentences: np.ndarray, slop: int) -> Matches:
        """Every two words of one sentence that match a query with at most this slop."""
        firsts = np.flatnonzero((self._ends > self._starts).take(text))
        return self.at(text, *_candidates(firsts, self._is_second.take(text), sentences, slop))


@numba.njit(cache=True, nogil=True)
def _candidates(
    firsts: np.ndarray, is_second: np.ndarray, sentences: np.ndarray, slop: int
) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.empty((2, len(firsts) * (2 * slop + 1) + 1), np.int32)
    count = 0
    for first in firsts:
        for second in range(max(first + 1 - slop, 0), min(first + 2 + slop, len(sentences))):
            pairs[0, count], pairs[1, count] = first, second
            count += is_second[second] & (sentences[second] == sentences[first]) & (second != first)
    return pairs[0, :count], pairs[1, :count]


@numba.njit(cache=True, nogil=True)
def _look_up(
    firsts: np.ndarray, seconds: np.ndarray, starts: np.ndarray, ends: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of words, its first entry and how many it has."""
    lows, counts = np.empty(len(firsts), np.int32), np.zeros(len(firsts), np.int32)
    for pair in range(len(firsts)):
        low, end, wanted = starts[firsts[pair]], ends[firsts[pair]], seconds[pair]
        high = end
        while low < high:
            middle = (low + high) // 2
            if known[middle] < wanted:
                low = middle + 1
            else:
                high = middle
        lows[pair] = low
        while low < end and known[low] == wanted:
            counts[pair] += 1
            low += 1
    return lows, counts
