"""How likely two adjacent words are to be a compound, where spaCy's English parse may be wrong.

A tagger takes "Job Description" for a name, "pet shop" for an adjective and its noun, and "maritime
treaty" for a compound. A logistic model weighs its verdict against how each word is generally used.
`python -m benchmarks.discovery_model` makes both data files.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.parquet import read_parquet
from compoundry.pipelines.scans import is_among
from compoundry.pipelines.tokens import Tokens

USAGE_FILE = Path(__file__).with_name("data") / "word_usage.parquet"
WEIGHTS_FILE = Path(__file__).with_name("data") / "compound_weights.json"
# After `word` and `lemma`, the usage file has the square root of each share, in this many steps.
USAGE_STEPS = 15

PLACES = {"before": -1, "modifier": 0, "head": 1, "after": 2}
CONTENT_TAGS = ["NOUN", "PROPN", "ADJ", "VERB"]
_TAGS = [*CONTENT_TAGS, "ADP", "ADV", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT"]


@cache
def _usage() -> pa.Table:
    return read_parquet(str(USAGE_FILE)).combine_chunks()


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def noun_lemmas(forms: pa.Array) -> pa.Array:
    """The usual lemma of each lower-cased form when it is a common noun."""
    return pc.coalesce(_usage()["lemma"].chunk(0).take(_usage_rows(forms)), forms)


def _usage_rows(forms: pa.Array) -> pa.Array:
    return pc.index_in(forms, _usage()["word"])


def _word_features(forms: pa.Array) -> Iterator[tuple[str, np.ndarray]]:
    usage, lowered = _usage(), pc.utf8_lower(forms)
    rows = _usage_rows(lowered)
    columns = {
        "known": rows.is_valid(),
        "title": pc.utf8_is_title(forms),
        "capitals": pc.utf8_is_upper(forms),
        "-ing": pc.ends_with(lowered, "ing"),
        "-s": pc.ends_with(lowered, "s"),
    }
    for name, column in columns.items():
        yield name, column.to_numpy(zero_copy_only=False)
    for name in usage.column_names[2:]:
        yield name, usage[name].take(rows).fill_null(0).to_numpy() / np.float32(USAGE_STEPS)


def features(
    tokens: Tokens, rows: np.ndarray, verdicts: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, np.ndarray]]:
    """Named values for the pairs that start at `rows`. `verdicts` are the parse's, on each pair."""
    pos, forms = tokens.words("pos"), tokens.words("form")
    positions, offsets = tokens.numbers("position"), tokens.numbers("head_offset")
    by_form = dict(_word_features(forms.values))
    yield "bias", np.ones(len(rows), bool)
    yield from verdicts.items()
    yield "both in title case", by_form["title"][forms.ids[[rows, rows + 1]]].all(axis=0)
    for place, step in PLACES.items():
        at = np.clip(rows + step, 0, len(tokens) - 1)
        present = positions[at] == positions[rows] + step
        tags, words, offset = pos.ids[at], forms.ids[at], np.clip(offsets[at], -1, 2)
        for tag in _TAGS:
            yield f"{place} is {tag}", present & is_among(pos.values, [tag])[tags]
        for distance in range(-1, 3):
            yield f"{place} has its head at {distance:+}", present & (offset == distance)
        content = present & is_among(pos.values, CONTENT_TAGS)[tags]
        for name, values in by_form.items():
            yield f"{place}: {name}", content * values[words]


def unfamiliar(tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    """The pairs with a lower-case word of unknown usage, such as a technical term."""
    ids, forms = tokens.words("form")
    unknown = pc.and_(pc.utf8_is_lower(forms), _usage_rows(forms).is_null())
    return unknown.to_numpy(zero_copy_only=False)[ids[[rows, rows + 1]]].any(axis=0)


def log_odds(tokens: Tokens, rows: np.ndarray, verdicts: Mapping[str, np.ndarray]) -> np.ndarray:
    """Above 0 for a pair that is taken for a compound."""
    weights, total = _weights(), np.zeros(len(rows))
    for name, values in features(tokens, rows, verdicts):
        total += weights[name] * values
    return total
