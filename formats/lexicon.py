"""Finding a listed word among the nouns of a corpus."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.parquet import read_parquet
from compoundry.formats.spelling import spellings
from compoundry.formats.storage import Location
from compoundry.formats.tables import open_table

_PLURAL_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")]


def last_word(word: str) -> str:
    return re.split(r"[\s_]+", word.strip())[-1] or word


def singulars(word: str) -> list[str]:
    """What the word could be the regular plural of."""
    if word.endswith("ss"):
        return []
    return [
        word.removesuffix(plural) + singular
        for plural, singular in _PLURAL_ENDINGS
        if word.endswith(plural) and len(word) > len(plural) + 1
    ]


def readings(word: str) -> Iterator[tuple[str, ...]]:
    """Groups of forms to look for, the most faithful first."""
    word = word.strip().lower()
    last = last_word(word)
    for part in dict.fromkeys([word, last, last.replace("-", ""), last.rpartition("-")[2]]):
        yield spellings(part)
        for singular in singulars(part):
            yield spellings(singular)


class Lexicon:
    def __init__(self, nouns: pa.Table) -> None:
        """`nouns` has the columns of the table of that name."""
        self._lemmas = set(pc.unique(nouns["lemma"]).to_pylist())
        # Only a form that has some other lemma needs its counts compared.
        inflected = nouns["form"].filter(pc.not_equal(nouns["form"], nouns["lemma"]))
        rows = nouns.filter(pc.is_in(nouns["form"], inflected.combine_chunks()))
        rows = rows.sort_by([("count", "ascending"), ("lemma", "descending")])
        self._usual = dict(zip(rows["form"].to_pylist(), rows["lemma"].to_pylist(), strict=True))

    @classmethod
    def open(cls, directory: Location, words: Iterable[str] | None = None) -> "Lexicon":
        """Given the `words` that will be looked up, only their entries are loaded."""
        nouns = open_table(directory, "nouns")
        if words is None:
            return cls(nouns.read())
        forms = {form for word in set(words) for group in readings(word) for form in group}
        wanted = pa.array(list(forms), pa.string())

        def entries(file: str) -> pa.Table:
            rows = read_parquet(file)
            return rows.filter(
                pc.or_(pc.is_in(rows["form"], wanted), pc.is_in(rows["lemma"], wanted))
            )

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return cls(pa.concat_tables(pool.map(entries, nouns.files)))

    def lemmas(self, word: str) -> tuple[str, ...]:
        """The lemmas that stand for the word in the corpus, or none if it is unknown."""
        for forms in readings(word):
            found = {form for form in forms if form in self._lemmas}
            found.update(self._usual[form] for form in forms if form in self._usual)
            if found:
                return tuple(sorted(found))
        return ()
