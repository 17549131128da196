"""Exploring a corpus by word or by pair."""

import random
from dataclasses import dataclass

import pyarrow.compute as pc

from compoundry.api.searching import search_corpus
from compoundry.classify.profiles import WordProfile, coordinated_words, profile_word
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.lexicon import Lexicon
from compoundry.formats.tables import find_table


@dataclass(frozen=True)
class PairProfile:
    modifier: str
    head: str
    modifier_coordination: dict[str, int]
    head_coordination: dict[str, int]
    context_count: int
    contexts: list[str]  # a sample


def profile(
    directory: storage.Location, word: str, head: str | None = None, *, top: int = 10
) -> WordProfile | PairProfile:
    """What the tables hold about a noun, or about a pair: "cheese knife", or "cheese", "knife"."""
    directory = storage.normalize(directory)
    if top < 1:
        raise CompoundryError(f"`top` is {top}. Give a number that is 1 or more.")
    words = [word.strip(), head.strip()] if head else word.split()
    words = [each.lower() for each in words]
    if len(words) not in (1, 2) or not all(words):
        raise CompoundryError(
            f"Cannot profile {word!r}. Give one noun, or a modifier and a head, with quotes "
            "around a constituent of several words."
        )
    lexicon = Lexicon.open(directory, words)
    if not any(map(lexicon.lemmas, words)):
        raise CompoundryError(
            f"The corpus in {directory} has no noun {' or '.join(map(repr, words))}. "
            "Check the spelling."
        )
    if len(words) == 1:
        return profile_word(directory, words[0], lexicon.lemmas(words[0]), top)
    modifier, head = words
    strings = _contexts(directory, modifier, head, lexicon)
    sample = random.Random(0).sample(sorted(strings), len(strings))
    # The compound itself says least about its relation, so other strings come first.
    sample.sort(key=lambda text: "M:n H:n" in text)
    return PairProfile(
        modifier,
        head,
        coordinated_words(directory, lexicon.lemmas(modifier), top),
        coordinated_words(directory, lexicon.lemmas(head), top),
        len(strings),
        sample[:top],
    )


def _contexts(directory: str, modifier: str, head: str, lexicon: Lexicon) -> list[str]:
    stored = find_table(directory, "contexts")
    if stored and [modifier, head] in stored.record.details["pairs"]:
        rows = stored.read(["modifier", "head", "tokens"], where=("modifier", [modifier]))
    else:
        rows = search_corpus(directory, [(modifier, head)], lexicon)
    return pc.binary_join(rows["tokens"].filter(pc.equal(rows["head"], head)), " ").to_pylist()
