"""Reading only the sentences of a token file that could hold one of a few pairs."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.scans import is_among, spans
from compoundry.pipelines.tokens import TOKEN_SCHEMA, Tokens


def read_likely_sentences(
    file: str,
    columns: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    keys: Mapping[str, Sequence[str]],
    *,
    by_form: bool,
) -> Tokens:
    """The sentences with a key of some modifier and of some head, as a lemma or also as a form."""
    searched = ["lemma", "form"] if by_form else ["lemma"]
    tokens = Tokens.read(file, ["position", *searched])
    bounds = tokens.sentence_bounds()
    words = [(ids, pc.utf8_lower(values)) for ids, values in map(tokens.words, searched)]

    def sentences_with(constituents: Iterable[str]) -> np.ndarray:
        wanted = {end for word in constituents for key in keys[word] for end in _endings(key)}
        rows = [np.flatnonzero(is_among(values, wanted).take(ids)) for ids, values in words]
        return np.searchsorted(bounds, np.concatenate(rows), side="right") - 1

    modifiers, heads = zip(*pairs, strict=True)
    kept = np.intersect1d(sentences_with(modifiers), sentences_with(heads))
    if not len(kept):
        return Tokens(TOKEN_SCHEMA.empty_table())
    rest = Tokens.read(file, [name for name in columns if name not in tokens.table.column_names])
    table = pa.table(
        {name: part.table[name] for part in (tokens, rest) for name in part.table.column_names}
    )
    return Tokens(table.take(spans(bounds[kept], bounds[kept + 1])[0]))


def _endings(key: str) -> list[str]:
    """A parser may have split a word at any of its hyphens."""
    parts = key.split("-")
    return ["-".join(parts[start:]) for start in range(len(parts))]
