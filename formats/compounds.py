"""Lists of compounds, with or without labels."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.compound_layout import (
    ADD_A_HEADER,
    Layout,
    find_header,
    find_layout,
    may_be_long_phrases,
)
from compoundry.formats.errors import CompoundryError
from compoundry.formats.rows import SAMPLE_LINES, Rows, read_rows
from compoundry.formats.storage import Location

GRANULARITIES = ("coarse", "directed", "fine")
MAX_CONFLICTS_SHOWN = 10
NOT_IN_A_WORD = r"[\x00-\x1f;<>`]|\*\*|,(\D|$)|\D,"  # a comma may stand in a number
_FOR_RUNNING_TEXT = ". If this is running text, `ingest` and `discover` find its compounds."

log = logging.getLogger("compoundry")


@dataclass(frozen=True)
class CompoundList:
    source: str
    pairs: list[tuple[str, str]]  # (modifier, head): lower-cased, distinct, in the file's order
    labels: list[str] | None = None
    folds: list[int] | None = None


def read_pairs(location: Location, *, keep: Sequence[str] = ()) -> pa.Table:
    """The lower-cased `modifier` and `head` of every row, in order and with any repeats.

    The columns named in `keep` follow them, as text.
    """
    everything = read_rows(location)
    rows, layout = find_layout(everything)
    header = find_header(everything)
    if rows.spaced and header is None and len(rows):
        if "unknown" in layout:
            _refuse_unknown_column(rows, layout, or_else=_FOR_RUNNING_TEXT)
        if rows.widths.min() > 2 and may_be_long_phrases(rows.select(slice(SAMPLE_LINES))):
            raise rows.error(
                0,
                "cannot tell whether the last word is the head or a label. Put a line above the "
                "list that reads `compound`, or `modifier head label`.",
            )
    pairs = _pairs(rows, layout)
    for name in keep:
        pairs = pairs.append_column(name, rows.column(_named_column(everything, header, name)))
    return pairs


def _named_column(rows: Rows, header: int | None, name: str) -> int:
    if header is not None and (found := rows.roles(header, {name: [name]})):
        return found[name]
    has = "no header row" if header is None else ", ".join(rows.row(header))
    raise CompoundryError(f"{rows.source} has no column {name!r} to keep. It has {has}.")


def read_compounds(location: Location, *, labels: str = "coarse") -> CompoundList:
    """Read a list, keeping the first of any repeats so that none can straddle two folds.

    `labels` is "coarse", "directed" or "fine". The last two need the direction and rule columns
    of Ó Séaghdha's five-column file.
    """
    if labels not in GRANULARITIES:
        raise CompoundryError(f"Unknown labels {labels!r}. Choose {', '.join(GRANULARITIES)}.")
    rows, layout = find_layout(read_rows(location))
    if not len(rows):
        raise CompoundryError(f"{rows.source} holds no compounds. List one on each line.")
    if "unknown" in layout:
        _refuse_unknown_column(rows, layout)
    modifiers, heads = _pairs(rows, layout).to_pydict().values()
    names, folds = _labels(rows, layout, labels), _folds(rows, layout)

    places = defaultdict(list)
    for index, pair in enumerate(zip(modifiers, heads, strict=True)):
        places[pair].append(index)
    if names:
        _check_conflicts(rows, places, names)
    if repeats := len(rows) - len(places):
        log.warning("%s: left out %d repeats of compounds listed earlier.", rows.source, repeats)
    firsts = [indices[0] for indices in places.values()]
    return CompoundList(
        rows.source,
        list(places),
        [names[index] for index in firsts] if names else None,
        [folds[index] for index in firsts] if folds else None,
    )


def _refuse_unknown_column(rows: Rows, layout: Layout, *, or_else: str = "") -> None:
    column = layout["unknown"]
    first = int(np.argmax(rows.widths > column))
    raise rows.error(first, f"cannot tell what column {column + 1} holds. {ADD_A_HEADER}{or_else}")


def _words(rows: Rows, column: int) -> pa.Array:
    cells = rows.column(column).dictionary_encode()
    rows.refuse(
        pc.match_substring_regex(cells.dictionary, NOT_IN_A_WORD).take(cells.indices),
        "a word holds a separator, markup or a control character. "
        "Use plain words, and the same separator on every line.",
    )
    words = pc.replace_substring_regex(pc.utf8_lower(cells.dictionary), "[ _]{2,}|_", " ")
    return pc.utf8_trim(words, " ").cast(pa.string()).take(cells.indices)


def _pairs(rows: Rows, layout: Layout) -> pa.Table:
    if "modifier" in layout and "head" in layout:
        modifiers, heads = _words(rows, layout["modifier"]), _words(rows, layout["head"])
    else:
        parts = pc.split_pattern(_words(rows, layout["phrase"]), " ", max_splits=1, reverse=True)
        rows.refuse(
            pc.less(pc.list_value_length(parts), 2),
            "a compound needs two words. Put a space between the modifier and the head.",
        )
        modifiers, heads = pc.list_element(parts, 0), pc.list_element(parts, 1)
    rows.refuse(
        pc.or_(pc.equal(modifiers, ""), pc.equal(heads, "")),
        "the modifier or the head is missing. Give both, separated as on the other lines.",
    )
    return pa.table({"modifier": modifiers, "head": heads})


def _filled(rows: Rows, layout: Layout, role: str) -> list[str] | None:
    """A column that is given for every row, or for none."""
    if role not in layout:
        return None
    cells = rows.column(layout[role])
    empty = np.asarray(pc.equal(cells, ""))
    if empty.all():
        return None
    rows.refuse(empty, f"the {role} is missing. Give one on every line, or on none.")
    rows.refuse(rows.matches(layout[role], r"[\x00-\x1f]"), f"the {role} has a control character.")
    return cells.to_pylist()


def _labels(rows: Rows, layout: Layout, granularity: str) -> list[str] | None:
    if named := _filled(rows, layout, granularity):
        return _unify(named)
    if granularity == "coarse":
        return _unify(_filled(rows, layout, "label") or []) or None
    role = "label" if granularity == "directed" else "rule"
    names, directions = _filled(rows, layout, role), _filled(rows, layout, "direction")
    if not (names and directions):
        raise CompoundryError(
            f"{rows.source} cannot give {granularity} labels: they need the five columns "
            "modifier, head, relation, direction and rule. Use coarse labels, which are "
            "whatever the label column holds."
        )
    rows.refuse(~np.isin(directions, ["1", "2"]), "the direction must be 1 or 2.")
    joint = "" if granularity == "directed" else "/"
    return [joint.join(parts) for parts in zip(_unify(names), directions, strict=True)]


def label_key(label: str) -> str:
    """What all the spellings of one label share."""
    return " ".join(label.casefold().split()).rstrip(".")


def _unify(labels: list[str]) -> list[str]:
    """Write each label in its commonest spelling."""
    keys = {label: label_key(label) for label in set(labels)}
    spellings: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spellings.setdefault(keys[label], label)
    return [spellings[keys[label]] for label in labels]


def _folds(rows: Rows, layout: Layout) -> list[int] | None:
    cells = _filled(rows, layout, "fold")
    if not cells:
        return None
    rows.refuse(np.array([not _is_whole(cell) for cell in cells]), "a fold is a whole number.")
    return [int(float(cell)) for cell in cells]


def _is_whole(cell: str) -> bool:
    try:
        return float(cell).is_integer()
    except ValueError:
        return False


def _check_conflicts(
    rows: Rows, places: dict[tuple[str, str], list[int]], labels: list[str]
) -> None:
    conflicts = []
    for pair, indices in places.items():
        first_lines = {labels[index]: rows.lines[index] for index in reversed(indices)}
        if len(first_lines) > 1:
            ordered = sorted(first_lines, key=first_lines.__getitem__)
            where = ", ".join(f"{label} on line {first_lines[label]}" for label in ordered)
            conflicts.append(f"  {' '.join(pair)}: {where}")
    if hidden := conflicts[MAX_CONFLICTS_SHOWN:]:
        conflicts[MAX_CONFLICTS_SHOWN:] = [f"  and {len(hidden):,} more"]
    if conflicts:
        heading = f"{rows.source} has conflicting labels. Keep one for each compound:"
        raise CompoundryError("\n".join([heading, *conflicts]))
