"""What a word's spelling says of it."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from compoundry.classify.features.counts import weighted_rows
from compoundry.classify.features.sources import Sources
from compoundry.formats.lexicon import last_word

NGRAM_LENGTHS = (3, 4, 5)
SUFFIX_LENGTHS = (2, 3, 4)
# English endings that make a noun of a verb, and what the verb may have in their place.
_NOUN_ENDINGS = "er or ing ion ation ication ment ance ence al ure ist ant ent ee age y sion tion"
_VERB_ENDINGS = ("", "e", "y", "de", "t", "ate")
_SHORTEST_VERB = 3


def usual_forms(sources: Sources, words: Sequence[str]) -> list[str]:
    """One spelling for a word's forms, so that *knives* gets what *knife* does."""
    return [min(sources.lexicon.lemmas(word), key=len, default=last_word(word)) for word in words]


def letters(sources: Sources, words: Sequence[str]) -> sparse.csr_array:
    """The word's runs of letters, with its suffixes counted twice."""

    def describe(word: str) -> dict[str, float]:
        marked = f"<{word}>"
        runs = (marked[at : at + n] for n in NGRAM_LENGTHS for at in range(len(marked) - n + 1))
        suffixes = (f"{word[-n:]}>" for n in SUFFIX_LENGTHS if len(word) > n + 1)
        return dict.fromkeys(runs, 1.0) | dict.fromkeys(suffixes, 2.0)

    return weighted_rows(map(describe, usual_forms(sources, words)))[0]


def verb_stems(nouns: Sequence[str], verbs: Sequence[str]) -> np.ndarray:
    """The first of `verbs` that each noun could be made from, by its position; or else -1."""
    numbers = {verb: number for number, verb in enumerate(verbs) if len(verb) >= _SHORTEST_VERB}

    def stem(noun: str) -> int:
        cut = [noun.removesuffix(end) for end in _NOUN_ENDINGS.split() if noun.endswith(end)]
        guesses = [noun, *(start + end for start in cut for end in _VERB_ENDINGS)]
        guesses += [guess[:-1] for guess in guesses if guess[-1:] == guess[-2:-1]]  # swimmer
        return min((numbers[guess] for guess in guesses if guess in numbers), default=-1)

    return np.array([stem(noun) for noun in nouns], int)
