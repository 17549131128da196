"""The words of a token file as context strings see them: no punctuation, and hyphens rejoined."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.scans import ADJECTIVE, PUNCTUATION, VERB, is_among, word_classes
from compoundry.pipelines.tokens import Tokens, Words

STREAM_COLUMNS = ["position", "form", "lemma", "pos", "space_after"]
_WORD = r"^[\pL\pN\pM]+(-[\pL\pN\pM]+)*$"


class WordStream(NamedTuple):
    rows: np.ndarray  # of each word's last token
    sentences: np.ndarray  # numbered through the file
    classes: np.ndarray
    forms: Words  # lower-cased, as the lemmas are
    lemmas: Words


def word_stream(tokens: Tokens) -> WordStream:
    """Needs `STREAM_COLUMNS`."""
    forms, lemmas = tokens.lowercase("form"), tokens.lowercase("lemma")
    classes = word_classes(tokens.words("pos"))
    starts = tokens.numbers("position") == 1
    is_word = pc.match_substring_regex(forms.values, _WORD).to_numpy(zero_copy_only=False)
    is_word = is_word.take(forms.ids)
    hyphens = _inner_hyphens(forms, is_word, starts, tokens.numbers("space_after"))

    keep = is_word & (classes != PUNCTUATION)
    keep[hyphens - 1] = False
    if len(hyphens):
        opens = np.append(True, np.diff(hyphens) != 2)
        lasts = hyphens[np.roll(opens, -1)] + 1
        stems = pa.ListArray.from_arrays(
            np.append(np.flatnonzero(opens), len(hyphens)).astype(np.int32),
            forms.values.take(forms.ids[hyphens - 1]),
        )
        stems = pc.binary_join(stems, "-")
        # "Prize-winning" is an adjective and keeps its ending; "ice-creams" is a noun and loses it.
        verbal = classes[lasts] == VERB
        form_ends = forms.values.take(forms.ids[lasts])
        lemma_ends = pc.if_else(verbal, form_ends, lemmas.values.take(lemmas.ids[lasts]))
        forms = replaced(forms, lasts, pc.binary_join_element_wise(stems, form_ends, "-"))
        lemmas = replaced(lemmas, lasts, pc.binary_join_element_wise(stems, lemma_ends, "-"))
        classes[lasts[verbal]] = ADJECTIVE
    rows = np.flatnonzero(keep)
    return WordStream(
        rows,
        np.cumsum(starts, dtype=np.int32).take(rows),
        classes.take(rows),
        Words(forms.ids.take(rows), forms.values),
        Words(lemmas.ids.take(rows), lemmas.values),
    )


def _inner_hyphens(
    forms: Words, is_word: np.ndarray, starts: np.ndarray, space_after: np.ndarray
) -> np.ndarray:
    at = np.flatnonzero(is_among(forms.values, ["-"]).take(forms.ids[1:-1])) + 1
    touches = ~(space_after[at - 1] | space_after[at] | starts[at] | starts[at + 1])
    return at[touches & is_word[at - 1] & is_word[at + 1]]


def replaced(words: Words, rows: np.ndarray, values: pa.StringArray) -> Words:
    """A copy with `values` in `rows`."""
    ids = words.ids.copy()
    ids[rows] = len(words.values) + np.arange(len(rows))
    return Words(ids, pa.concat_arrays([words.values, values]))
