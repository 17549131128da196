"""Every number of the corpus side, with its default."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from compoundry.formats.errors import CompoundryError

MAY_BE_ZERO = {"seed", "svd_iterations", "narrow_slop", "wide_slop", "paraphrase_documents"}


@dataclass(frozen=True)
class PhraseSettings:
    vocabulary: int = 50_000  # lemmas that the spaces, clusters and pair counts can know
    min_count: int = 3  # of a lemma in the vocabulary

    coals_window: int = 4  # the weights fall from this to 1
    coals_rows: int = 15_000
    coals_columns: int = 14_000
    coals_dimensions: int = 800
    topic_window: int = 12
    topic_rows: int = 30_000
    topic_columns: int = 6_000
    topic_dimensions: int = 150
    svd_iterations: int = 5
    seed: int = 0

    brown_clusters: int = 1_000
    brown_min_count: int = 1_000
    brown_members: int = 50  # of each cluster, in BR-CS

    narrow_slop: int = 1
    wide_slop: int = 5
    paraphrase_documents: int = 100
    cohesion_window: int = 100  # words on either side in which a part counts as nearby

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name in MAY_BE_ZERO else 1
            if not isinstance(value, int) or value < least:
                raise CompoundryError(
                    f"The setting {name} is {value!r}. Give a whole number of at least {least}."
                )
        if self.narrow_slop >= self.wide_slop:
            raise CompoundryError("The setting narrow_slop must be less than wide_slop.")

    @classmethod
    def with_changes(cls, changes: Mapping[str, Any]) -> "PhraseSettings":
        names = [field.name for field in fields(cls)]
        if unknown := sorted(set(changes) - set(names)):
            raise CompoundryError(
                f"There is no setting {unknown[0]!r}. The settings are {', '.join(names)}."
            )
        return cls(**changes)

    def named(self, *prefixes: str) -> dict[str, int]:
        """Those that one table depends on."""
        return {name: value for name, value in vars(self).items() if name.startswith(prefixes)}
