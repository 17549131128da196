"""`interpret`: the relation in each compound.

Everything that a kernel model needs is imported late, so that the built-in one answers at once.
"""

import logging
import os
import re
from collections.abc import Sequence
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
_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?)?$"

log = logging.getLogger("compoundry")


def interpret(
    *compounds: Any,
    model: Location | None = None,
    explain: bool = False,
    keep: str | Sequence[str] = (),
    tables: Location | None = None,
    contexts: Location | None = None,
    wordnet: Location | None = None,
    vectors: Location | None = None,
    encoder: Location | None = None,
) -> pa.Table:
    """A row for each compound, in order, with its relation, probability, gloss and runners-up.

    Each of `compounds` is a string such as "cheese knife", a file ("-" is standard input), a list
    of strings or of pairs, or a table with `modifier` and `head`. `unknown` says which words the
    model has no evidence for. With no evidence at all, the relation is null. The files' columns
    named in `keep` are copied, after the two words.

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
    kept = [
        n for n in dict.fromkeys([keep] if isinstance(keep, str) else keep) if n not in PAIRS.names
    ]
    schema = pa.schema(dict.fromkeys([*PAIRS.names, *kept], pa.string()))
    lists = (_read(source, kept).cast(schema) for source in compounds)
    pairs = pa.concat_tables([schema.empty_table(), *lists])
    if isinstance(loaded, WordScores):
        decisions, known = loaded.decide(pairs)
        answers = pa.table(loaded.labelling.answers(decisions, known, known[:, 0] | known[:, 1]))
    else:
        from compoundry.api.kernel_answers import kernel_answers

        answers = kernel_answers(loaded, loaded.open_evidence(**moved), pairs, explain=explain)
    columns = {name: pairs[name] for name in PAIRS.names}
    for name in kept:
        columns[f"given_{name}" if name in answers.column_names else name] = _typed(pairs[name])
    result = pa.table(columns | dict(zip(answers.column_names, answers.columns, strict=True)))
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
    if argument == STANDARD_INPUT or not storage.is_local(argument):
        return True
    # A missing file in a real folder is a mistake to report, though its path may hold a space.
    path = os.path.expanduser(argument)
    return os.path.exists(path) or os.path.isdir(os.path.dirname(path))


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of numbers as numbers, with nulls for blanks. Codes such as 007 stay text."""
    if not pc.all(pc.match_substring_regex(cells, _NUMBER)).as_py():
        return cells
    fractional = pc.any(pc.match_substring_regex(cells, "[.eE]")).as_py()
    filled = pc.if_else(pc.equal(cells, ""), None, cells)
    return filled.cast(pa.float64() if fractional else pa.int64())


def _read(source: Any, keep: Sequence[str]) -> pa.Table:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and is_file(source)):
        return read_pairs(source, keep=keep)
    if isinstance(source, str) and _NOT_A_COMPOUND.search(source.strip()):
        raise CompoundryError(
            f"{source!r} is neither a file nor a compound. Check the path, or give two words in "
            'quotation marks, as in "cheese knife".'
        )
    if keep:
        raise CompoundryError("--keep copies columns of a file. Give only files, or leave it out.")
    one_pair = isinstance(source, tuple) and len(source) == 2 and _is_word(source[1])
    pairs = as_pairs([source] if one_pair else source)
    return pa.table([[pair[0] for pair in pairs], [pair[1] for pair in pairs]], PAIRS)


def _is_word(item: Any) -> bool:
    return isinstance(item, str) and len(item.replace("_", " ").split()) == 1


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
