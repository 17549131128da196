"""`interpret`: the relation in each compound.

Everything that a kernel model needs is imported late, so that the built-in one answers at once.
"""

import logging
import os
import re
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from compoundry.classify.models import word_scores
from compoundry.classify.models.files import open_model
from compoundry.classify.models.inputs import as_pairs
from compoundry.classify.models.word_scores import BUILT_IN, WordScores
from compoundry.formats import storage
from compoundry.formats.compounds import read_pairs
from compoundry.formats.errors import CompoundryError
from compoundry.formats.rows import STANDARD_INPUT
from compoundry.formats.storage import Location

if TYPE_CHECKING:
    from compoundry.classify.models.kernel_model import KernelModel

PAIRS = pa.schema({"modifier": pa.string(), "head": pa.string()})
UNKNOWN_WORDS_SHOWN = 5
# One word, or what must be a mistyped file name.
_NOT_A_COMPOUND = re.compile(r"^[^\s_]*$|^\S*/\S*$|\.(txt|[ct]sv|xlsx|parquet)$", re.IGNORECASE)

log = logging.getLogger("compoundry")


def interpret(
    *compounds: Any,
    model: Location | None = None,
    explain: bool = False,
    tables: Location | None = None,
    contexts: Location | None = None,
    wordnet: Location | None = None,
    vectors: Location | None = None,
    encoder: Location | None = None,
) -> pa.Table:
    """A row for each compound, in order, with its relation, probability, gloss and runners-up.

    Each of `compounds` is a string such as "cheese knife", a file ("-" is standard input), a list
    of strings or of pairs, or a table with `modifier` and `head`. `unknown` says which words the
    model has no evidence for. With no evidence at all, the relation is null.

    `model` is a file from `train`; by default, the built-in one. `explain` adds the `similar`
    training compounds and some `contexts`. The other arguments say where the model's tables and
    resources are, if they have moved.
    """
    loaded = load_model(model or BUILT_IN)
    moved = {
        "directory": tables,
        "contexts": contexts,
        "wordnet": wordnet,
        "vectors": vectors,
        "encoder": encoder,
    }
    if isinstance(loaded, WordScores) and (explain or any(moved.values())):
        raise CompoundryError(
            f"{model or 'The built-in model'} holds only scores for words, so it reads no tables "
            "and cannot --explain. Give --model, with one from `compoundry train` that is not "
            "--standalone."
        )
    pairs = pa.concat_tables([PAIRS.empty_table(), *map(_read, compounds)])
    if isinstance(loaded, WordScores):
        decisions, known = loaded.decide(pairs)
        answers = pa.table(loaded.labelling.answers(decisions, known, known[:, 0] | known[:, 1]))
    else:
        from compoundry.api.kernel_answers import kernel_answers

        answers = kernel_answers(loaded, loaded.open_evidence(**moved), pairs, explain=explain)
    result = pa.table([*pairs.columns, *answers.columns], [*PAIRS.names, *answers.column_names])
    _note_unknown_words(result)
    return result


def load_model(location: Location) -> "WordScores | KernelModel":
    with open_model(location) as file:
        if file.header["kind"] == word_scores.KIND:
            return WordScores.from_file(file)
        from compoundry.classify.models.kernel_model import KernelModel

        return KernelModel.from_file(file)


def is_file(argument: str) -> bool:
    """Whether a string names a list, rather than being a compound."""
    return argument == STANDARD_INPUT or not storage.is_local(argument) or os.path.exists(argument)


def _read(source: Any) -> pa.Table:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and is_file(source)):
        return read_pairs(source).cast(PAIRS)
    if isinstance(source, str) and _NOT_A_COMPOUND.search(source.strip()):
        raise CompoundryError(
            f"{source!r} is neither a file nor a compound. Check the path, or give two words in "
            'quotation marks, as in "cheese knife".'
        )
    one_pair = isinstance(source, tuple) and [len(str(word).split()) for word in source] == [1, 1]
    pairs = as_pairs([source] if isinstance(source, str) or one_pair else source)
    return pa.table([[pair[0] for pair in pairs], [pair[1] for pair in pairs]], PAIRS)


def _note_unknown_words(result: pa.Table) -> None:
    gaps = result.select([*PAIRS.names, "unknown"]).drop_null()
    if not gaps.num_rows:
        return
    found = [
        gaps[slot].filter(pc.is_in(gaps["unknown"], pa.array([slot, "both"])))
        for slot in PAIRS.names
    ]
    words = pc.unique(pa.chunked_array([*found[0].chunks, *found[1].chunks], pa.string()))
    shown = ", ".join(words[:UNKNOWN_WORDS_SHOWN].to_pylist())
    if (more := len(words) - UNKNOWN_WORDS_SHOWN) > 0:
        shown += f" and {more:,} more"
    unanswered = result["relation"].null_count
    log.warning(
        "Unknown to the model: %s.%s",
        shown,
        f" No answer for {unanswered:,} of {result.num_rows:,}." if unanswered else "",
    )
