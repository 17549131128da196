"""Several lists of phrases as one, with their scores on one scale."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrase_types import Phrase
from compoundry.formats.phrases import PERCENT, PhraseList, Scale

log = logging.getLogger("compoundry")


def rescale(scores: Any, source: Scale, target: Scale) -> np.ndarray:
    shares = (np.asarray(scores, float) - source[0]) / (source[1] - source[0])
    return target[0] + shares * (target[1] - target[0])


@dataclass(frozen=True)
class Listing:
    """The phrases of the main lists, and then those of the test list."""

    sources: list[str]
    phrases: list[Phrase]
    written: list[str]
    gold: np.ndarray  # from 0 to 100, or NaN
    scale: Scale | None  # the one to show scores on; None without gold
    training: np.ndarray  # whether each phrase's score may be learnt from
    wanted: np.ndarray  # whether it is in the result
    has_test: bool

    @classmethod
    def of(cls, lists: Sequence[PhraseList], test: PhraseList | None, lang: str) -> "Listing":
        every = [*lists, *([test] if test else [])]
        for one in every:
            if other := one.languages - {lang}:
                raise CompoundryError(
                    f"{one.source} lists phrases in {other.pop()!r}, and the corpus is in "
                    f"{lang!r}. Use the tables of a corpus in that language."
                )
        phrases = [phrase for one in every for phrase in one.phrases]
        gold = np.concatenate([rescale(one.scores, one.scale or PERCENT, PERCENT) for one in every])
        scales = list({one.scale for one in every if one.scale})
        in_test = np.arange(len(phrases)) >= sum(len(one.phrases) for one in lists)
        training = ~np.isnan(gold) & ~in_test
        if test:
            tested = {phrase[:2] for phrase in test.phrases}
            leaks = training & [phrase[:2] in tested for phrase in phrases]
            if leaks.any():
                log.warning(
                    "%d scored phrases are in %s too, and were left out of training.",
                    leaks.sum(),
                    test.source,
                )
            training &= ~leaks
        return cls(
            sources=[one.source for one in every],
            phrases=phrases,
            written=[text for one in every for text in one.written],
            gold=gold,
            scale=PERCENT if len(scales) > 1 else next(iter(scales), None),
            training=training,
            wanted=in_test | (test is None),
            has_test=test is not None,
        )

    @property
    def training_pairs(self) -> list[tuple[str, str]]:
        return [self.phrases[row][:2] for row in np.flatnonzero(self.training)]
