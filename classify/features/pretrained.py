"""Words and pairs as pretrained models see them."""

from collections.abc import Sequence

import numpy as np

from compoundry.classify.features.counts import unit_rows, weighted_rows
from compoundry.classify.features.senses import weighted_senses
from compoundry.classify.features.sources import Pairs, Sources
from compoundry.formats.lexicon import readings

ENCODED_SENSES = 3


def vectors(sources: Sources, words: Sequence[str]) -> np.ndarray:
    forms = ([form for group in readings(word) for form in group] for word in words)
    return sources.word_vector_table.look_up([[*own, *map(str.title, own)] for own in forms])


def encoded_words(sources: Sources, pairs: Pairs) -> np.ndarray:
    """The modifier's and the head's vectors side by side, each read in the other's company."""
    encoder = sources.encoder_model
    splits = [len(ids) - 1 for ids in encoder.pieces([modifier for modifier, _ in pairs])]

    def pool(number: int, tokens: np.ndarray) -> np.ndarray:
        words = tokens[1 : splits[number]], tokens[splits[number] : -1]
        return unit_rows(np.array([word.sum(axis=0) for word in words])).ravel()

    return encoder.encode([" ".join(pair) for pair in pairs], pool)


def encoded_senses(sources: Sources, words: Sequence[str]) -> np.ndarray:
    """The WordNet definitions of the word's first senses."""
    senses = (list(weighted_senses(sources.wordnet, word)[1].items()) for word in words)
    weights, texts = weighted_rows(
        {sense.definition: weight for sense, weight in own[:ENCODED_SENSES]} for own in senses
    )
    if not texts:
        return np.zeros((len(words), 1))
    return weights @ unit_rows(sources.encoder_model.encode(texts))
