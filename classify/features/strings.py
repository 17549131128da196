"""The relational kernels, over each pair's set of context strings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.classify.features.counts import positions
from compoundry.classify.features.sources import Pairs, Sources
from compoundry.kernels import StringSets, pairclass_kernel, string_set_kernel

PLACEHOLDERS = ("M:n", "H:n")


def context_rows(sources: Sources, pairs: Pairs, *columns: str) -> tuple[pa.Table, np.ndarray]:
    """The rows of the distinct `pairs`, and the number of each row's pair."""
    modifiers = sorted({modifier for modifier, _ in pairs})
    names = ["modifier", "head", *columns]
    parts = [rows.select(names) for rows in sources.added_contexts]
    if sources.stored_contexts:
        parts.append(sources.stored_contexts.read(names, where=("modifier", modifiers)))
    table = pa.concat_tables(part.cast(parts[-1].schema) for part in parts)
    keys = pc.binary_join_element_wise(table["modifier"], table["head"], "\t")
    owners = positions(keys, ["\t".join(pair) for pair in pairs])
    return table.filter(owners >= 0), owners[owners >= 0]


def _distinct(pairs: Pairs) -> tuple[Pairs, np.ndarray]:
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    return list(numbers), np.array([numbers[pair] for pair in pairs], int)


def context_counts(sources: Sources, pairs: Pairs) -> np.ndarray:
    distinct, numbers = _distinct(pairs)
    return np.bincount(context_rows(sources, distinct)[1], minlength=len(distinct))[numbers]


def context_sets(
    sources: Sources, rows: Pairs, columns: Pairs | None
) -> tuple[StringSets, StringSets | None]:
    """The sets of both lists, in the same symbols. Symbols 0 and 1 are the placeholders."""
    return sources.latest("sets", (rows, columns), lambda: _read_sets(sources, rows, columns))


def _read_sets(
    sources: Sources, rows: Pairs, columns: Pairs | None
) -> tuple[StringSets, StringSets | None]:
    distinct, numbers = _distinct([*rows, *(columns or ())])
    table, owners = context_rows(sources, distinct, "tokens")
    strings = table["tokens"].take(np.argsort(owners, kind="stable"))
    tokens = [pa.array(PLACEHOLDERS), *pc.list_flatten(strings).chunks]
    encoded = pc.dictionary_encode(pa.chunked_array(tokens))
    symbols = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    sets = StringSets(
        symbols[len(PLACEHOLDERS) :],
        np.cumulative_sum(pc.list_value_length(strings).to_numpy(), include_initial=True),
        np.cumulative_sum(np.bincount(owners, minlength=len(distinct)), include_initial=True),
    )
    of_columns = None if columns is None else sets.take(numbers[len(rows) :])
    return sets.take(numbers[: len(rows)]), of_columns


def subsequences(
    sources: Sources, rows: Pairs, columns: Pairs | None, measure: str, *, length: int
) -> np.ndarray:
    sets = context_sets(sources, rows, columns)
    return string_set_kernel(*sets, length=length, measure=measure, dtype=np.float32)


def pairclass(sources: Sources, rows: Pairs, columns: Pairs | None, measure: str) -> np.ndarray:
    return pairclass_kernel(*context_sets(sources, rows, columns), targets=(0, 1), measure=measure)
