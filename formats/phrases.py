"""Lists of phrases, with or without gold scores: DiSCo's, Reddy's, Cordeiro's, and plain ones."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrase_types import (
    ADJECTIVE_NOUN,
    NOUN_NOUN,
    OBJECT,
    PHRASE_TYPES,
    SUBJECT,
    Phrase,
)
from compoundry.formats.rows import MAX_TITLE_ROWS, Rows, read_rows

Scale = tuple[float, float]  # the least and the most literal score
PERCENT: Scale = (0, 100)
FIVE_POINTS: Scale = (0, 5)
USUAL_SCALES: tuple[Scale, ...] = ((0, 1), FIVE_POINTS, (0, 10), PERCENT)
COARSE_LABELS = ("low", "medium", "high")

COLUMNS = {
    "phrase": ["phrase", "compoundlemma", "compound", "mwe", "expression", "pair", "word"],
    "first": ["modifier", "first", "word1", "w1", "noun1", "left", "verb", "adjective"],
    "second": ["head", "second", "word2", "w2", "noun2", "right", "object", "noun"],
    "type": ["type", "phrasetype", "reltype"],
    "score": ["gold", "goldscore", "compositionality", "cpdmean", "score", "rating", "mean"],
    "tags": ["compoundlemmapos"],
}
TYPE_NAMES = {
    **{name: name for name in PHRASE_TYPES},
    **dict.fromkeys(["NN", "N_N", "NOUN_NOUN"], NOUN_NOUN),
    **dict.fromkeys(["AN", "ADJ_N", "ADJ_NOUN", "ADJECTIVE_NOUN"], ADJECTIVE_NOUN),
    **dict.fromkeys(["VO", "VERB_OBJECT"], OBJECT),
    **dict.fromkeys(["SV", "SUBJ_V", "SUBJECT_VERB"], SUBJECT),
}
# Dropped from a phrase of three words, such as "pull the plug" or "eine Rolle spielen".
DETERMINERS = re.compile(
    r"the|an?|his|her|their|your|my|one['’]s|to|der|die|das|de[nm]|(k?ein|sein|ihr)(e[nmr]?)?",
    re.IGNORECASE,
)
MISSING = {"", "na", "n/a", "nan", "-"}
CONTROL = re.compile(r"[\x00-\x1f]")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class PhraseList:
    source: str
    phrases: list[Phrase]
    written: list[str]  # each phrase in its own letter case, with any article
    scores: list[float]  # NaN for a phrase without one
    scale: Scale | None  # None if no phrase has a score
    languages: set[str]  # those that DiSCo's types name


class _Entry(NamedTuple):
    words: list[str]
    type: str = ""
    score: str = ""


def read_phrases(location: storage.Location, *, scale: Scale | None = None) -> PhraseList:
    """`scale` is for a plain list. Without it, the smallest usual scale that fits is taken."""
    if scale and not (scale[0] != scale[1] and all(map(math.isfinite, scale))):
        raise CompoundryError("Give --scale two different numbers, such as 0 5.")
    rows, entries, known_scale = _read_entries(read_rows(location))
    if not entries:
        raise CompoundryError(
            f"{rows.source} has no phrases. List one a line, as in `red tape`, or, if "
            "`discover` wrote it, ingest more text."
        )
    phrases, scores, languages = [], [], set()
    for index, entry in enumerate(entries):
        language, kind = _split_type(entry.type)
        if entry.type and not kind:
            names = ", ".join(PHRASE_TYPES)
            raise rows.error(index, f"{entry.type!r} is no phrase type. Use one of {names}.")
        languages.add(language)
        phrases.append(Phrase(*_two_words(entry.words, rows, index), kind))
        scores.append(_score(entry.score, rows, index))
    if any(entry.score.lower() in COARSE_LABELS for entry in entries):
        log.warning("%s: low, medium and high are not used. Give the numeric scores.", rows.source)
    languages.discard("")
    written = [" ".join(entry.words) for entry in entries]
    scale = _scale_of(scores, known_scale or (PERCENT if languages else scale), rows)
    return PhraseList(rows.source, phrases, written, scores, scale, languages)


def _split_type(cell: str) -> tuple[str, str]:
    """The language, if the cell names one, and the type, if it is one."""
    name = re.sub(r"[-\s]+", "_", cell.upper())
    language = name[:2].lower() if name.startswith(("EN_", "DE_")) else ""
    return language, TYPE_NAMES.get(name[3:] if language else name, "")


def _words(*cells: str) -> list[str]:
    return re.findall(r"[^\s_]+", " ".join(cells))


def _read_entries(rows: Rows) -> tuple[Rows, list[_Entry], Scale | None]:
    """The rows of data, an entry for each, and their scale if the header shows it."""
    for index in range(min(len(rows), MAX_TITLE_ROWS)):
        names = " ".join(rows.row(index)).lower().split()
        if "cpd_mean" in names:
            # Reddy's file has spaces between the numbers, and "-n" after each word.
            rows, column = rows.below(index), names.index("cpd_mean") + 1
            fields = [[*_words(*cells), *[""] * column] for cells in rows]
            words = [[word.removesuffix("-n") for word in row[:2]] for row in fields]
            entries = [_Entry(w, NOUN_NOUN, f[column]) for w, f in zip(words, fields, strict=True)]
            return rows, entries, FIVE_POINTS
        roles = rows.roles(index, COLUMNS)
        if _is_header(rows, index, roles):
            rows = rows.below(index)
            if rows.spaced and "phrase" in roles:
                return rows, list(map(_plain_entry, rows)), None
            by_modifier = "modifier" in names and "phrase" not in roles
            entries = [_named_entry(cells, roles, by_modifier) for cells in rows]
            return rows, entries, FIVE_POINTS if "tags" in roles else None
    if rows.named:
        raise CompoundryError(
            f"{rows.source} needs a `phrase` column, or `modifier` and `head` columns."
        )
    rows = rows.without_comments()
    entries = list(map(_plain_entry, rows))
    titles = _count_titles(entries, rows.count_titles())
    return rows.without_titles(titles), entries[titles:], None


def _count_titles(entries: Sequence[_Entry], misshapen: int) -> int:
    """A row of another shape is still a phrase if it has a type or a determiner."""
    for index, entry in enumerate(entries[:misshapen]):
        if entry.type or (len(entry.words) > 2 and len(_content(entry.words)) == 2):
            return index
    return misshapen


def _is_header(rows: Rows, index: int, roles: dict[str, int]) -> bool:
    """The phrases "compound interest" and "left head" are not."""
    if "phrase" not in roles:
        return {"first", "second"} <= roles.keys() and (index == 0 or rows.widths[index] > 2)
    if rows.named or len(roles) > 1 or rows.widths[index] == 1:
        return True
    below = rows.row(index + 1)[roles["phrase"] :][:1] if index + 1 < len(rows) else []
    return len(_words(*below)) > 1


def _named_entry(cells: list[str], roles: dict[str, int], by_modifier: bool) -> _Entry:
    cell = {role: cells[column] if column < len(cells) else "" for role, column in roles.items()}
    kind = cell.get("type", "")
    if "tags" in cell:
        kind = ADJECTIVE_NOUN if "/ADJ" in cell["tags"].upper() else NOUN_NOUN
    elif by_modifier and not kind:
        kind = NOUN_NOUN
    if "phrase" in cell:
        return _Entry(_words(cell["phrase"]), kind, cell.get("score", ""))
    words = [" ".join(_words(cell[role])) for role in ("first", "second")]
    return _Entry(words, kind, cell.get("score", ""))


def _plain_entry(cells: list[str]) -> _Entry:
    """A type if there is one, the words, and a score if there is one."""
    kind = score = ""
    # "An" and "so" are words, so a bare type is written in capitals.
    if cells[0].upper().startswith(("EN_", "DE_")) or (
        _split_type(cells[0])[1] and (len(cells[0]) > 2 or cells[0].isupper())
    ):
        kind, cells = cells[0], cells[1:]
    last = cells[-1].lower() if len(cells) > 1 else "none"
    # The "high" of "record high" is a word, but a number is always a score.
    has_phrase = len(_content(_words(*cells[:-1]))) >= 2
    if _NUMBER.fullmatch(last) or (has_phrase and (last in MISSING or last in COARSE_LABELS)):
        score, cells = cells[-1], cells[:-1]
    return _Entry(_words(*cells), kind, score)


def _content(words: list[str]) -> list[str]:
    if len(words) <= 2:
        return words
    return [word for word in words[:-1] if not DETERMINERS.fullmatch(word)] + words[-1:]


def _two_words(words: list[str], rows: Rows, index: int) -> tuple[str, str]:
    words = _content(words)
    if len(words) == 1 and words[0].count("-") == 1:
        words = words[0].split("-")
    if len(words) != 2 or not all(words):
        raise rows.error(
            index,
            "a phrase is two words, as in `red tape`, `Haus Tür` or `catch_22`, and then any "
            "score. If the file has other columns, add a header that names `phrase` and `score`.",
        )
    if CONTROL.search("".join(words)):
        raise rows.error(index, "a word holds a control character. Remove it.")
    return words[0].lower(), words[1].lower()


def _score(cell: str, rows: Rows, index: int) -> float:
    if cell.lower() in MISSING or cell.lower() in COARSE_LABELS:
        return math.nan
    if not _NUMBER.fullmatch(cell):
        raise rows.error(index, f"the score {cell!r} is not a number. Correct it, or leave it out.")
    return float(cell.replace(",", "."))


def _scale_of(scores: list[float], scale: Scale | None, rows: Rows) -> Scale | None:
    given = [score for score in scores if not math.isnan(score)]
    if not given:
        return None
    chosen = scale or next((s for s in USUAL_SCALES if max(given) <= s[1]), PERCENT)
    low, high = sorted(chosen)
    rows.refuse(
        [score < low or score > high for score in scores],
        f"the score is not between {low:g} and {high:g}. Correct it, or for a plain list give "
        "the least and the most literal score with --scale.",
    )
    if not scale:
        log.info(
            "%s: took the scores to run from %g (idiomatic) to %g (literal). --scale changes that.",
            rows.source,
            *chosen,
        )
    return chosen
