"""Finding two-noun compounds in a token file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.relations.labels import Role, role_of
from compoundry.pipelines.scans import NOUN, is_among, look_up, spans, word_classes
from compoundry.pipelines.tokens import Tokens, Words

FINDER_COLUMNS = [
    *["document", "sentence", "position", "form", "lemma", "pos"],
    *["head_offset", "label", "space_after"],
]
# An example is cut to this many tokens on either side of its compound.
EXAMPLE_REACH = 40
_SPELLED_OUT = r"^\pL[\pL\pM]+(-[\pL\pM]+)*$"


def _flags(words: Words, by_value: pa.Array) -> np.ndarray:
    return by_value.to_numpy(zero_copy_only=False).take(words.ids)


def find_compounds(tokens: Tokens) -> np.ndarray:
    """The row of each compound's modifier; the head is in the next. Needs `FINDER_COLUMNS`.

    Both words are common nouns, and no third noun or hyphen makes them part of something longer.
    Where there is a parse, the first must modify the second.
    """
    pos, forms, labels = tokens.words("pos"), tokens.lowercase("form"), tokens.words("label")
    offsets = tokens.numbers("head_offset")
    roles = look_up(labels, {label: role_of(label) for label in labels.values.to_pylist()}, 0)
    unparsed = is_among(labels.values, ["", "_"]).take(labels.ids) & (not offsets.any())
    noun = word_classes(pos) == NOUN
    modifies = (roles == Role.MODIFIER) | (roles == Role.NOMINAL)
    premodifier = noun & (unparsed | (modifies & (offsets > 0)))
    common = is_among(pos.values, ["NOUN"]).take(pos.ids)
    common &= _flags(forms, pc.match_substring_regex(forms.values, _SPELLED_OUT))
    joiner = is_among(forms.values, ["-", "/"]).take(forms.ids)
    spaced = tokens.numbers("space_after")
    continues = tokens.numbers("position") != 1

    rows = np.flatnonzero(premodifier & common & (unparsed | (offsets == 1)))

    def near(flags: np.ndarray, step: int) -> np.ndarray:
        return np.pad(flags, 2)[rows + 2 + step]

    longer_before = near(premodifier, -1) | (near(joiner, -1) & ~near(spaced, -1))
    longer_after = (near(premodifier, 1) & near(noun, 2)) | (near(joiner, 2) & ~near(spaced, 1))
    return rows[
        near(common & continues, 1)
        & ~(near(continues, 0) & longer_before)
        & ~(near(continues, 2) & longer_after)
    ]


def compound_counts(tokens: Tokens, *, first_row: int = 0) -> pa.Table:
    """Each distinct compound with its `count` and its first occurrence."""
    rows = find_compounds(tokens)
    forms, lemmas = tokens.lowercase("form"), tokens.lowercase("lemma")
    written = forms.values.take(forms.ids[rows])
    # An irregular plural stays as it is: nobody writes "datum centre".
    modifiers = pc.if_else(
        pc.ends_with(written, "s"), lemmas.values.take(lemmas.ids[rows]), written
    )
    found = pa.table(
        {"modifier": modifiers, "head": lemmas.values.take(lemmas.ids[rows + 1]), "row": rows}
    )
    found = found.group_by(["modifier", "head"], use_threads=False).aggregate(
        [("row", "count"), ("row", "min")]
    )
    first = found["row_min"].to_numpy()
    documents, bounds = tokens.words("document"), tokens.sentence_bounds()
    sentence = np.searchsorted(bounds, first, side="right")
    starts = np.maximum(bounds[sentence - 1], first - EXAMPLE_REACH)
    stops = np.minimum(bounds[sentence], first + 2 + EXAMPLE_REACH)
    return pa.table(
        {
            "modifier": found["modifier"],
            "head": found["head"],
            "count": found["row_count"],
            "form": _surface(tokens, first, first + 2),
            "example": _surface(tokens, starts, stops),
            "document": documents.values.take(documents.ids[first]),
            "sentence": tokens.numbers("sentence")[first],
            "row": first + first_row,
        }
    )


def _surface(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> pa.StringArray:
    rows, bounds = spans(starts, stops)
    forms = tokens.words("form")
    spaces = pc.if_else(tokens.numbers("space_after")[rows], " ", "")
    words = pc.binary_join_element_wise(forms.values.take(forms.ids[rows]), spaces, "")
    return pc.utf8_rtrim_whitespace(pc.binary_join(pa.ListArray.from_arrays(bounds, words), ""))
