"""Sets of strings over numbered symbols, laid out like Arrow's nested lists."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_LARGEST = np.iinfo(np.int32).max


def _offsets_of(lengths: ArrayLike) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _integers(values: ArrayLike, name: str) -> np.ndarray:
    values = np.asarray(values)
    if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
        raise ValueError(f"{name} must be a 1-D array of integers.")
    if values.size and not 0 <= values.min() <= values.max() < _LARGEST:
        raise ValueError(f"{name} must lie between 0 and {_LARGEST - 1}.")
    return values.astype(np.int32)


def _checked_offsets(offsets: ArrayLike, name: str, end: int) -> np.ndarray:
    offsets = _integers(offsets, name)
    if not offsets.size or offsets[0] != 0 or offsets[-1] != end or (np.diff(offsets) < 0).any():
        raise ValueError(f"{name} must rise from 0 to {end}.")
    return offsets


def _take_ranges(offsets: np.ndarray, picks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices inside the picked ranges, and the ranges' new offsets."""
    lengths = np.diff(offsets)[picks]
    taken = _offsets_of(lengths)
    return np.repeat(offsets[:-1][picks] - taken[:-1], lengths) + np.arange(taken[-1]), taken


class StringSets:
    """String i is `symbols[string_offsets[i]:string_offsets[i + 1]]`, and set j holds the strings
    from `set_offsets[j]` up to `set_offsets[j + 1]`. A set may be empty.
    """

    def __init__(self, symbols: ArrayLike, string_offsets: ArrayLike, set_offsets: ArrayLike):
        self.symbols = _integers(symbols, "symbols")
        self.string_offsets = _checked_offsets(string_offsets, "string_offsets", len(self.symbols))
        strings = len(self.string_offsets) - 1
        self.set_offsets = _checked_offsets(set_offsets, "set_offsets", strings)

    @classmethod
    def from_lists(
        cls, sets: Iterable[Iterable[Sequence[Hashable]]], vocabulary: dict[Any, int] | None = None
    ) -> "StringSets":
        """Number the tokens, adding new ones to `vocabulary`. A repeated string counts once.

        Sets that will be compared must share one vocabulary.
        """
        numbers = {} if vocabulary is None else vocabulary
        distinct = [dict.fromkeys(map(tuple, members)) for members in sets]
        strings = [string for members in distinct for string in members]
        return cls(
            [numbers.setdefault(token, len(numbers)) for string in strings for token in string],
            _offsets_of([len(string) for string in strings]),
            _offsets_of([len(members) for members in distinct]),
        )

    def __len__(self) -> int:
        return len(self.set_offsets) - 1

    @property
    def sizes(self) -> np.ndarray:
        """The number of strings in each set."""
        return np.diff(self.set_offsets)

    @property
    def owners(self) -> np.ndarray:
        """The set that each string is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def take(self, indices: ArrayLike) -> "StringSets":
        strings, set_offsets = _take_ranges(self.set_offsets, np.asarray(indices, dtype=np.intp))
        positions, string_offsets = _take_ranges(self.string_offsets, strings)
        return StringSets(self.symbols[positions], string_offsets, set_offsets)

    def followed_by(self, other: "StringSets") -> "StringSets":
        return StringSets(
            np.concatenate([self.symbols, other.symbols]),
            _offsets_of(np.concatenate([np.diff(sets.string_offsets) for sets in (self, other)])),
            _offsets_of(np.concatenate([self.sizes, other.sizes])),
        )
