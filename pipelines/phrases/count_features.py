"""The features that are made of counts. NaN marks a value that is missing."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pyarrow as pa
from scipy import sparse

from compoundry.formats.phrase_types import OBJECT, PHRASE_TYPES, SUBJECT
from compoundry.pipelines.association import log_likelihood_ratio
from compoundry.pipelines.phrases.collocations import MODIFIER
from compoundry.pipelines.phrases.plan import Plan
from compoundry.pipelines.phrases.scan import Count, Tally
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.text import index_in
from compoundry.pipelines.phrases.vocabulary import Vocabulary

Features = dict[str, np.ndarray]


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below > 0)


def pair_kinds(plan: Plan) -> list[str]:
    """Each phrase's type in `word_pairs`."""
    kinds = [kind if kind in (SUBJECT, OBJECT) else MODIFIER for kind in PHRASE_TYPES]
    return [kinds[code] for code in plan.types]


def main_lemmas(plan: Plan, known: pa.Array) -> np.ndarray:
    """Where each phrase's two words are in `known`, or -1. Shape (2, phrases), as listed."""
    parts, words = plan.part_lemmas.T
    main = words[np.searchsorted(parts, np.arange(2 * plan.size))]
    return index_in(plan.words.take(main), known).reshape(2, -1)


def frequency_features(
    plan: Plan, queries: np.ndarray, tallies: np.ndarray, total: int, settings: PhraseSettings
) -> Features:
    frequency, counts = tallies[Tally.FREQUENCY], plan.part_counts.reshape(2, -1)
    own = queries[:, : plan.size]
    # A phrase written as one word adds to the frequency, and so it must to its parts' counts.
    left, right = np.maximum(counts, frequency)
    g2 = log_likelihood_ratio(frequency, left, right, total)
    return {
        "frequency": frequency,
        "documents": tallies[Tally.DOCUMENTS],
        "left_count": counts[0],
        "right_count": counts[1],
        "count_0": own[Count.EXACT],
        f"count_{settings.narrow_slop}": own[Count.NARROW],
        f"count_{settings.wide_slop}": own[Count.WIDE],
        "g2": np.where((left > 0) & (right > 0), g2, np.nan),
        "name_share": ratio(tallies[Tally.NAMES], frequency),
        "quoted_share": ratio(tallies[Tally.QUOTED], frequency),
        "left_nearby": ratio(tallies[Tally.FIRST_NEARBY], frequency),
        "right_nearby": ratio(tallies[Tally.SECOND_NEARBY], frequency),
    }


def hyphen_features(plan: Plan, queries: np.ndarray, settings: PhraseSettings) -> Features:
    counts = queries[:, plan.size : 3 * plan.size]
    split = counts[Count.SPLIT_HYPHENS]
    ratios = ratio(split + counts[Count.SOLID_HYPHENS], counts[Count.WIDE] - split).reshape(2, -1)
    name = f"hyph_{settings.wide_slop}"
    return {name: ratios[0], f"{name}_reversed": ratios[1]}


def paraphrase_features(plan: Plan, queries: np.ndarray, settings: PhraseSettings) -> Features:
    """From document counts. A phrase whose words have no synonyms has none of them."""
    paraphrases = np.bincount(plan.paraphrase_of, minlength=plan.size)
    features = {}
    for slop, documents in [
        (settings.narrow_slop, queries[Count.NARROW_DOCUMENTS]),
        (settings.wide_slop, queries[Count.WIDE_DOCUMENTS]),
    ]:
        own, others = documents[: plan.size], documents[3 * plan.size :]
        total = np.bincount(plan.paraphrase_of, others, plan.size)
        most = np.zeros(plan.size, np.int64)
        np.maximum.at(most, plan.paraphrase_of, others)
        average = ratio(total, paraphrases)
        family = {
            "sum": total,
            "av": average,
            "rel": ratio(average, own),
            f"over_{settings.paraphrase_documents}": most > settings.paraphrase_documents,
            "ge_phrase": most >= np.maximum(own, 1),
        }
        for name, values in family.items():
            features[f"paraphr_{name}_{slop}"] = np.where(paraphrases > 0, values, np.nan)
    return features


def brown_features(
    plan: Plan,
    g2: np.ndarray,
    clusters: pa.Table,
    pairs: Mapping[str, sparse.csr_array],
    vocabulary: Vocabulary,
    settings: PhraseSettings,
) -> Features:
    """BR-CS, the mean G² between the two words' clusters, and BR-COMP, its ratio to their own."""
    # The table is in order of cluster, and then of falling count.
    numbers = clusters["cluster"].to_numpy()
    words = clusters["word"].combine_chunks()
    ranks = index_in(words, vocabulary.words)

    @cache
    def strength(kind: str, first: int, second: int) -> float:
        rows, columns = (ranks[numbers == c][: settings.brown_members] for c in (first, second))
        joint = pairs[kind][rows][:, columns].toarray()
        left, right = np.meshgrid(
            vocabulary.counts[rows], vocabulary.counts[columns], indexing="ij"
        )
        return float(log_likelihood_ratio(joint, left, right, vocabulary.total).mean())

    places = main_lemmas(plan, words)
    places = np.where(plan.swapped, places[::-1], places)
    strengths = np.array(
        [
            strength(kind, *numbers[pair]) if pair.min() >= 0 else np.nan
            for kind, pair in zip(pair_kinds(plan), places.T, strict=True)
        ]
    )
    return {"br_cs": strengths, "br_comp": ratio(strengths, g2)}
