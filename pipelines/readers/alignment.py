"""RASP numbers quotation marks, but leaves them out of some of the sentences that it prints."""

import numba
import numpy as np

MAX_UNPRINTED = 3  # quotation marks between two words


@numba.njit(cache=True, nogil=True)
def align(
    places: np.ndarray,
    openings: np.ndarray,
    bounds: np.ndarray,
    printed_openings: np.ndarray,
    ends_in_letter: np.ndarray,
) -> np.ndarray:
    """The printed token that each numbered word is, or -1 if it lies outside its sentence.

    `places` is sorted, and holds a sentence in its upper half and a position in its lower. Of the
    candidates, one that opens as the word does wins, then one that ends in a letter, then the last.
    """
    rows = np.full(len(places), -1)
    sentence = previous = shift = -1
    for word in range(len(places)):
        if places[word] >> 32 != sentence:
            sentence = places[word] >> 32
            previous, shift = bounds[sentence] - 1, 0
        numbered = bounds[sentence] + (places[word] & 0xFFFFFFFF)
        nominal = numbered - shift
        best = 0
        for row in range(
            max(previous + 1, nominal - MAX_UNPRINTED), min(nominal + 1, bounds[sentence + 1])
        ):
            likeness = 2 * (printed_openings[row] == openings[word]) + ends_in_letter[row]
            if likeness >= best:
                best, rows[word] = likeness, row
        if rows[word] >= 0:
            previous, shift = rows[word], numbered - rows[word]
    return rows
