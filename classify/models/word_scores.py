"""A model that needs no tables: f(modifier, head) = g(modifier) + g'(head) + b.

This is all that the built-in model runs on, so it imports nothing that is slow to load.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.classify.models.files import ModelFile
from compoundry.classify.models.labelling import Labelling
from compoundry.formats.lexicon import readings

KIND = "word scores"
BUILT_IN = Path(__file__).parent.parent / "data" / "english.npz"
UNKNOWN = -1


@dataclass(frozen=True)
class WordScores:
    labelling: Labelling
    nouns: Sequence[str]
    variants: dict[str, int]  # irregular plurals and the like, each with its noun's number
    scores: np.ndarray  # (modifier or head, nouns, labels)
    intercepts: np.ndarray
    about: dict[str, Any]  # how it was trained

    def to_file(self) -> ModelFile:
        header = {
            "kind": KIND,
            "labelling": asdict(self.labelling),
            "about": self.about,
            "nouns": self.nouns,
            "variants": self.variants,
        }
        return ModelFile(header, {"scores": self.scores, "intercepts": self.intercepts})

    @classmethod
    def from_file(cls, file: ModelFile) -> "WordScores":
        labelling = Labelling.from_json(file.header["labelling"])
        nouns, variants = file.header["nouns"], dict(file.header["variants"])
        if not all(0 <= number < len(nouns) for number in variants.values()):
            raise ValueError("a variant has no noun")
        scores = file.numbers("scores", 2, len(nouns), len(labelling.labels))
        intercepts = file.numbers("intercepts", len(labelling.labels))
        return cls(labelling, nouns, variants, scores, intercepts, file.header["about"])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.nouns, range(len(self.nouns)), strict=True)) | self.variants

    def look_up(self, word: str) -> int:
        """The number of the noun that stands for a lower-cased word, or `UNKNOWN`."""
        numbers = self._numbers
        if word in numbers:
            return numbers[word]
        found = (numbers[form] for forms in readings(word) for form in forms if form in numbers)
        return next(found, UNKNOWN)

    def decide(self, pairs: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """The decision values, and whether each modifier and each head is known."""
        both = pa.chunked_array([*pairs["modifier"].chunks, *pairs["head"].chunks], pa.string())
        words = pc.dictionary_encode(both.combine_chunks())
        distinct = np.array([self.look_up(word) for word in words.dictionary.to_pylist()], int)
        numbers = distinct[words.indices.to_numpy()].reshape(2, -1)
        # An unknown word has an empty vector, so it adds nothing: it reads this last row.
        scores = np.pad(self.scores, [(0, 0), (0, 1), (0, 0)])
        decisions = scores[0].take(numbers[0], axis=0) + scores[1].take(numbers[1], axis=0)
        return decisions + self.intercepts, numbers.T != UNKNOWN
