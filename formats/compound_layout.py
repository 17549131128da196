"""Which column of a compound list holds what."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.errors import CompoundryError
from compoundry.formats.rows import MAX_TITLE_ROWS, Rows

# Where a header has several names for one role, the first here is taken.
COLUMN_NAMES = {
    role: names.split()
    for role, names in {
        "modifier": "modifier mod modifiernoun modifierlemma word1 w1 noun1 n1 constituent1 c1 "
        "first firstword firstnoun left bestimmungswort",
        "head": "head headnoun headword headlemma word2 w2 noun2 n2 constituent2 c2 "
        "second secondword secondnoun right grundwort",
        "phrase": "compound compounds nouncompound nouncompounds nc phrase phrases pair pairs "
        "wordpair term expression mwe kompositum",
        "label": "label goldlabel gold goldrelation relation semanticrelation relationlabel "
        "relationtype rel class category labels relations",
        "coarse": "coarse coarselabel coarserelation",
        "directed": "directed directedlabel directedrelation",
        "fine": "fine finelabel finerelation",
        "direction": "direction",
        "rule": "rule",
        "fold": "fold cvfold",
    }.items()
}
MAX_UNNAMED_FOLDS = 20
SEVERAL_WORDS = "[^ _][ _]+[^ _]"
MAX_PHRASE_WORDS = 5
# The last word is written like the one before it, as a head is and a label seldom is.
_ENDS_IN_A_WORD = r"( \p{Ll}[\p{Ll}'-]*|\p{Lu}\pL* \p{Lu}\p{Ll}+)$"
ADD_A_HEADER = "Add a header row that names the columns, as in: modifier,head,relation,fold"

Layout = dict[str, int]


def find_header(rows: Rows) -> int | None:
    """The row that names the columns."""
    candidates = range(min(len(rows), 1 if rows.named else MAX_TITLE_ROWS))
    return next((at for at in candidates if _is_header(rows, at)), None)


def find_layout(rows: Rows) -> tuple[Rows, Layout]:
    """The data rows, and the column of each role. "unknown" marks one that needs a name."""
    if (index := find_header(rows)) is not None:
        data = rows.below(index)
        if rows.spaced:
            _check_widths(data, rows.widths[index])
        return data, rows.roles(index, COLUMN_NAMES)
    if rows.named and len(rows):
        raise CompoundryError(
            f"{rows.source} has the columns {', '.join(rows.row(0))}. "
            "It needs modifier and head, or compound."
        )
    rows = rows.without_comments()
    if not len(rows):
        return rows, {"phrase": 0}
    titles = _count_titles(rows)
    if rows.spaced and (phrases := _headed_phrases(rows) or _mixed_phrases(rows, titles)):
        return phrases, {"phrase": 0}
    rows = rows.without_titles(titles)
    if rows.spaced:
        _check_widths(rows, rows.usual_width())
    return rows, _unnamed_layout(rows)


def may_be_long_phrases(rows: Rows, *, may_repeat: bool = False) -> bool:
    """Whether space-separated rows end in heads (*capital gains tax*), rather than in labels."""
    if rows.widths.max() > MAX_PHRASE_WORDS:
        return False
    lines = rows.unsplit().column(0).unique()
    if not pc.all(pc.match_substring_regex(lines, _ENDS_IN_A_WORD)).as_py():
        return False
    last_words = pc.replace_substring_regex(lines, "^.* ", "")
    return may_repeat or 2 * len(last_words.unique()) > len(lines)  # labels repeat


def _headed_phrases(rows: Rows) -> Rows | None:
    """One column under a header such as `compound`, which its spaces make look like several."""
    for index in np.flatnonzero(rows.widths[:-1][:MAX_TITLE_ROWS] == 1).tolist():
        if "phrase" in rows.roles(index, COLUMN_NAMES):
            body = rows.select(slice(index + 1, None))
            long = body.select(body.widths > 2)
            may_be_title = rows.row(index)[0].lower().endswith("s")
            if not len(long) or may_be_long_phrases(long, may_repeat=not may_be_title):
                return rows.below(index).unsplit()
    return None


def _mixed_phrases(rows: Rows, titles: int) -> Rows | None:
    """One column without a header, in which only some compounds have over two words."""
    while titles and rows.widths[titles - 1] > 1 and " ".join(rows.row(titles - 1)).islower():
        titles -= 1
    body = rows.select(slice(titles, None))
    long = body.select(body.widths > 2)
    if 0 < len(long) < len(body) and may_be_long_phrases(long):
        return rows.without_titles(titles).unsplit()
    return None


def _is_header(rows: Rows, index: int) -> bool:
    """Names alone don't settle it: *compound interest* and *head label* may be data."""
    layout = rows.roles(index, COLUMN_NAMES)
    if "modifier" in layout and "head" in layout:
        if index == 0 or not rows.spaced:
            return True
        return rows.widths[index] == rows.usual_width()
    if "phrase" not in layout:
        return False
    following = rows.select(slice(index + 1, index + 1 + MAX_TITLE_ROWS))
    if rows.named or not len(following):
        return rows.named or (index == 0 and len(layout) == rows.widths[index])
    # A title such as "Compounds" is narrower than the table, and may have the header under it.
    if rows.widths[index] < following.usual_width():
        return False
    return bool(following.matches(layout["phrase"], SEVERAL_WORDS).mean() > 0.5)


def _count_titles(rows: Rows) -> int:
    """Count as a title, too, a header whose names for the two words are not known."""
    count = rows.count_titles()
    if count + 1 == len(rows):
        return count
    body = rows.select(slice(count + 1, None))
    width = body.usual_width()
    labels = set(body.column(width - 1).unique().to_pylist()) if width > 2 else set()
    for index in range(count):
        if rows.spaced and rows.widths[index] > width and rows.row(index)[-1] in labels:
            return index  # a compound of three words, which is reported later
    first, names = rows.row(count), rows.roles(count, COLUMN_NAMES)
    if width > 2 and "label" in names and names["label"] >= 2:
        return count + (first[names["label"]] not in body.column(names["label"]).to_pylist())
    if not rows.spaced and len(names) > 1 and "label" in names:
        raise rows.error(count, f"this header lacks a column for the words. {ADD_A_HEADER}")
    set_apart = rows.lines[count + 1] > rows.lines[count] + 1
    return count + bool(set_apart and "compounds" in " ".join(first).lower().split())


def _check_widths(rows: Rows, width: int) -> None:
    rows.refuse(
        rows.widths > width,
        f"this has more than the {width} space-separated columns of the rest. If a constituent "
        "has several words, join them with _, or separate the columns with tabs or commas.",
    )


def _unnamed_layout(rows: Rows) -> Layout:
    width = rows.usual_width()
    if width > 2 and len(rows) > 1 and rows.matches(0, r"^\d+\.?$").all():
        raise rows.error(0, f"the first column holds numbers. {ADD_A_HEADER}")
    several = rows.matches(0, SEVERAL_WORDS)
    if width == 1 or (several.all() and (width == 2 or _holds_folds(rows.column(2)))):
        roles = ["phrase", "label"]
    elif several.mean() > 0.5 and len(rows) > 1:
        raise rows.error(
            int(several.argmin()),
            f"the first column may hold whole compounds or their modifiers. {ADD_A_HEADER}",
        )
    else:
        roles = ["modifier", "head", "label"]
    extra = rows.widths.max() - len(roles)
    if extra == 2 and rows.matches(len(roles) + 1, r"^\d+(\.\d+)+$").mean() > 0.5:
        roles += ["direction", "rule"]
    elif extra > 0:
        is_fold = extra == 1 and _holds_folds(rows.column(len(roles)))
        roles.append("fold" if is_fold else "unknown")
    return {role: column for column, role in enumerate(roles)}


def _holds_folds(cells: pa.Array) -> bool:
    """Whether the cells count up from 0 or 1. Just 1 and 2 could as well be directions."""
    values = set(cells.unique().slice(0, MAX_UNNAMED_FOLDS + 1).to_pylist())
    return 2 < len(values) <= MAX_UNNAMED_FOLDS and any(
        values == set(map(str, range(start, start + len(values)))) for start in (0, 1)
    )
