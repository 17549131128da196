"""compoundry's features as Beam transforms, for use in a pipeline of your own.

Each takes the locations of files of a token table, as in `open_table(DIR, "tokens").files`. They
shuffle rows, not files, so they suit a selection of a corpus better than billions of words.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa

from compoundry.formats.lexicon import Lexicon
from compoundry.pipelines.compound_finder import FINDER_COLUMNS, compound_counts
from compoundry.pipelines.contexts import (
    CONTEXT_COLUMNS,
    ContextSettings,
    Pair,
    PairSearch,
    context_strings,
    distinct_contexts,
)
from compoundry.pipelines.counting import sum_counts
from compoundry.pipelines.relations.features import gr_instances
from compoundry.pipelines.relations.graph import GRAPH_COLUMNS
from compoundry.pipelines.tokens import Tokens

__all__ = ["CountCompounds", "CountRelations", "FindContexts"]


class CountRelations(beam.PTransform):
    """In: token files. Out: `((word, relation, context), count)`, as in the `grs` table."""

    def __init__(self, *, lang: str = "en") -> None:
        super().__init__()
        self._lang = lang

    def expand(self, files: Any) -> Any:
        return files | beam.FlatMap(_relations, self._lang) | beam.CombinePerKey(sum)


class CountCompounds(beam.PTransform):
    """In: token files. Out: `((modifier, head), count)`, as in the `compounds` table."""

    def expand(self, files: Any) -> Any:
        return files | beam.FlatMap(_compounds) | beam.CombinePerKey(sum)


class FindContexts(beam.PTransform):
    """In: token files. Out: each distinct `(modifier, head, tokens)`, as in the `contexts` table.

    With a `lexicon`, inflected constituents are matched through their lemmas.
    """

    def __init__(
        self,
        pairs: Sequence[Pair],
        *,
        lexicon: Lexicon | None = None,
        settings: ContextSettings | None = None,
    ) -> None:
        super().__init__()
        self._search = PairSearch.of(list(dict.fromkeys(pairs)), lexicon, settings)

    def expand(self, files: Any) -> Any:
        return files | beam.FlatMap(_contexts, self._search) | beam.Distinct()


def _rows(table: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _relations(file: str, lang: str) -> Iterable[tuple[tuple[str, str, str], int]]:
    counts = sum_counts(gr_instances(Tokens.read(file, GRAPH_COLUMNS), lang=lang), sort=False)
    return [((w, r, c), n) for w, r, c, n in _rows(counts, *counts.column_names)]


def _compounds(file: str) -> Iterable[tuple[tuple[str, str], int]]:
    counts = compound_counts(Tokens.read(file, FINDER_COLUMNS))
    return [((m, h), n) for m, h, n in _rows(counts, "modifier", "head", "count")]


def _contexts(file: str, search: PairSearch) -> Iterable[tuple[str, str, tuple[str, ...]]]:
    found = distinct_contexts(context_strings(Tokens.read(file, CONTEXT_COLUMNS), search))
    return [(m, h, tuple(tokens)) for m, h, tokens in _rows(found, "modifier", "head", "tokens")]
