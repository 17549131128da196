"""What the scans of the token table share: tasks, word classes and stop words."""

import runpy
from collections.abc import Collection, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import StoredTable
from compoundry.pipelines.jobs import Message
from compoundry.pipelines.tokens import Words

MAX_GAP = 10  # words between two constituents, in a context string and in screening
MAX_TASK_TOKENS = 8_000_000
MIN_TASK_TOKENS = 500_000
MIN_TASKS = 8  # so that a small corpus still keeps the cores busy

# A word class is an index into LETTERS, except that punctuation has no letter.
LETTERS = "nvjridcmpx"
NOUN, VERB, ADJECTIVE, ADVERB, PREPOSITION, DETERMINER, CONJUNCTION, NUMBER, PRONOUN = range(9)
OTHER, PUNCTUATION = 9, 10
WORD_CLASSES = {
    "NOUN": NOUN,
    "PROPN": NOUN,
    "VERB": VERB,
    "AUX": VERB,
    "ADJ": ADJECTIVE,
    "ADV": ADVERB,
    "ADP": PREPOSITION,
    "DET": DETERMINER,
    "CCONJ": CONJUNCTION,
    "SCONJ": CONJUNCTION,
    "NUM": NUMBER,
    "PRON": PRONOUN,
    "PUNCT": PUNCTUATION,
}


def token_tasks(tokens: StoredTable, *, screened: bool = False) -> list[Message]:
    """Runs of token files, keyed in corpus order. Each value is a list of locations.

    Files that `--only-pairs` screened would skew any count, so they are left out unless asked for.
    """
    details = tokens.record.details
    limit = min(max(tokens.record.rows // MIN_TASKS, MIN_TASK_TOKENS), MAX_TASK_TOKENS)
    tasks: list[list[str]] = []
    size = limit
    for file, count, was_screened in zip(
        tokens.files, details["file_tokens"], details["screened"], strict=True
    ):
        if was_screened and not screened:
            continue
        if not tasks or size + count // 2 > limit:
            tasks.append([])
            size = 0
        tasks[-1].append(file)
        size += count
    return [(f"{number:06}", files) for number, files in enumerate(tasks)]


def first_rows(tokens: StoredTable) -> dict[str, int]:
    """Where each file starts in the corpus."""
    starts = np.cumsum([0, *tokens.record.details["file_tokens"]]).tolist()
    return dict(zip(tokens.files, starts, strict=False))


def look_up(words: Words, codes: Mapping[str, int], default: int) -> np.ndarray:
    """A small code for each token, from a column with few distinct values."""
    by_value = [codes.get(value, default) for value in words.values.to_pylist()]
    return np.array(by_value, np.int8).take(words.ids)


def word_classes(pos: Words) -> np.ndarray:
    return look_up(pos, WORD_CLASSES, OTHER)


def is_among(values: pa.Array, wanted: Collection[str]) -> np.ndarray:
    return pc.is_in(values, pa.array(list(wanted), pa.string())).to_numpy(zero_copy_only=False)


def spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of all the ranges, end to end, and the bounds of each range among them."""
    bounds = np.append(0, np.cumsum(stops - starts)).astype(np.int32)
    return np.repeat(starts - bounds[:-1], stops - starts) + np.arange(bounds[-1]), bounds


@cache
def stop_words(lang: str) -> frozenset[str]:
    """spaCy's list, read from its file because importing spaCy takes a second."""
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    module = Path(spacy.origin).parent / "lang" / lang / "stop_words.py"
    if not (lang.isalpha() and module.exists()):
        raise CompoundryError(f"There is no language {lang}. Give --lang a code such as en or de.")
    return frozenset(runpy.run_path(str(module))["STOP_WORDS"])
