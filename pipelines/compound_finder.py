"""Finding two-noun compounds in a token file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.compound_scores import CONTENT_TAGS, log_odds, noun_lemmas, unfamiliar
from compoundry.pipelines.relations.labels import Role, role_of, scheme_of
from compoundry.pipelines.scans import NOUN, VERB, is_among, look_up, spans, word_classes
from compoundry.pipelines.tokens import Tokens, Words

FINDER_COLUMNS = [
    *["document", "sentence", "position", "form", "lemma", "pos"],
    *["head_offset", "label", "space_after"],
]
# An example is cut to this many tokens on either side of its compound.
EXAMPLE_REACH = 40
_SPELLED_OUT = r"^\pL[\pL\pM]+(-[\pL\pM]+)*$"
_ERAS = ["AD", "BC", "BCE", "CE"]
_MODIFYING = [Role.MODIFIER, Role.NOMINAL, Role.ATTRIBUTE]
# Lemmatisers give these a singular that nobody uses, or that means something else.
_OWN_LEMMAS = pa.array(
    "data media species series news means goods clothes jeans trousers pants scissors".split()
)


def _flags(words: Words, by_value: pa.Array) -> np.ndarray:
    return by_value.to_numpy(zero_copy_only=False).take(words.ids)


def candidates(tokens: Tokens) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The first rows of the pairs that could be compounds, and what the parse says of each."""
    pos, forms, labels = tokens.words("pos"), tokens.lowercase("form"), tokens.words("label")
    offsets = tokens.numbers("head_offset")
    roles = look_up(labels, {label: role_of(label) for label in labels.values.to_pylist()}, 0)
    unparsed = is_among(labels.values, ["", "_"]).take(labels.ids) & (not offsets.any())
    noun = word_classes(pos) == NOUN
    modifies = np.isin(roles, _MODIFYING) & (offsets > 0)
    premodifier = noun & (unparsed | modifies)
    common = is_among(pos.values, ["NOUN"]).take(pos.ids)
    content = is_among(pos.values, CONTENT_TAGS).take(pos.ids)
    content &= _flags(forms, pc.match_substring_regex(forms.values, _SPELLED_OUT))
    continues = tokens.numbers("position") != 1
    joiner = is_among(forms.values, ["-", "/"]).take(forms.ids) & continues
    spaced = tokens.numbers("space_after")

    def near(flags: np.ndarray, step: int) -> np.ndarray:
        return np.pad(flags, 2)[rows + 2 + step]

    rows = np.flatnonzero(content & (noun | modifies))
    joined = (near(joiner & ~spaced, -1) & continues[rows]) | (near(joiner, 2) & ~near(spaced, 1))
    rows = rows[near(content & continues, 1) & ~joined]
    rows = rows[~_is_name(tokens, rows)]
    attached = unparsed[rows] | (modifies[rows] & (offsets[rows] == 1))
    longer_before = near(premodifier, -1) & continues[rows]
    longer_after = near(premodifier, 1) & near(noun & continues, 2)
    alone = attached & ~longer_before & ~longer_after
    return rows, {
        "attached": attached,
        "longer before": longer_before,
        "longer after": longer_after,
        "alone": alone,
        "compound": alone & common[rows] & common[rows + 1],
    }


def _is_name(tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    """Capitals show a name in running text, but not in a heading, which has no lower-case verb."""
    forms, pos = tokens.words("form"), tokens.words("pos")
    proper = is_among(pos.values, ["PROPN"]).take(pos.ids)
    proper &= _flags(forms, pc.utf8_is_title(forms.values))
    verbs = (word_classes(pos) == VERB) & _flags(forms, pc.utf8_is_lower(forms.values))
    sentences = np.cumsum(tokens.numbers("position") == 1, dtype=np.int32)
    prose = np.bincount(sentences[verbs], minlength=len(sentences) + 1) > 0
    era = is_among(forms.values, _ERAS)[forms.ids[rows + 1]]
    return (proper[rows] & proper[rows + 1] & prose[sentences[rows]]) | era


def find_compounds(tokens: Tokens) -> np.ndarray:
    """The row of each compound's modifier; the head is in the next. Needs `FINDER_COLUMNS`.

    Both words are common nouns, and no third noun or hyphen makes them part of something longer.
    Where there is a parse, the first must modify the second.
    """
    rows, verdicts = candidates(tokens)
    # Treebanks and other parsers, whose mistakes the model doesn't know, are taken at their word.
    if scheme_of(tokens.words("label").values.to_pylist()) != "spaCy English":
        return rows[verdicts["compound"]]
    likely = log_odds(tokens, rows, verdicts) > 0
    return rows[likely | (verdicts["compound"] & unfamiliar(tokens, rows))]


def compound_counts(tokens: Tokens, *, first_row: int = 0) -> pa.Table:
    """Each distinct compound with its `count` and its first occurrence."""
    rows = find_compounds(tokens)
    written, lemmas = _spellings(tokens, rows)
    # An irregular plural modifier stays as it is: nobody writes "bacterium count".
    modifiers = pc.if_else(pc.ends_with(written, "s"), lemmas, written)
    found = pa.table({"modifier": modifiers, "head": _spellings(tokens, rows + 1)[1], "row": rows})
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


def _spellings(tokens: Tokens, rows: np.ndarray) -> tuple[pa.Array, pa.Array]:
    """The words' forms, and their lemmas as common nouns, whatever they were tagged as."""
    forms, lemmas, pos = (
        words.values.take(words.ids[rows])
        for words in (tokens.lowercase("form"), tokens.lowercase("lemma"), tokens.words("pos"))
    )
    lemmas = pc.if_else(pc.equal(pos, "NOUN"), lemmas, noun_lemmas(forms))
    return forms, pc.if_else(pc.is_in(forms, _OWN_LEMMAS), forms, lemmas)


def _surface(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> pa.StringArray:
    rows, bounds = spans(starts, stops)
    forms = tokens.words("form")
    spaces = pc.if_else(tokens.numbers("space_after")[rows], " ", "")
    words = pc.binary_join_element_wise(forms.values.take(forms.ids[rows]), spaces, "")
    return pc.utf8_rtrim_whitespace(pc.binary_join(pa.ListArray.from_arrays(bounds, words), ""))
