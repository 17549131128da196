"""Compounds as Python callers pass them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from compoundry.formats.compound_layout import COLUMN_NAMES
from compoundry.formats.compounds import NOT_IN_A_WORD
from compoundry.formats.errors import CompoundryError
from compoundry.formats.rows import header_roles

_NOT_A_WORD = re.compile(f"^$|{NOT_IN_A_WORD}")


def as_pair(compound: Any) -> tuple[str, str]:
    """From "cheese knife" or ("cheese", "knife"). In a string, the last word is the head."""
    if isinstance(compound, Mapping):
        fields = [compound[name] for name in _word_columns(list(compound))]
        return as_pair(fields[0] if len(fields) == 1 else fields)
    if isinstance(compound, str):
        words = list(_plain(compound).rpartition(" ")[::2])
    elif isinstance(compound, Iterable):
        words = [_plain(word) if isinstance(word, str) else "" for word in compound]
    else:
        words = []
    if len(words) != 2 or any(_NOT_A_WORD.search(w) or not w.isprintable() for w in words):
        raise CompoundryError(
            f"{compound!r} is not a compound. Give a modifier and a head, as in 'cheese knife'."
        )
    return words[0], words[1]


def as_pairs(compounds: Any) -> list[tuple[str, str]]:
    """From one compound, an iterable of them, or a table with columns named as in a list."""
    if hasattr(compounds, "to_pydict"):
        compounds = compounds.to_pydict()
    elif hasattr(compounds, "to_pylist"):
        compounds = compounds.to_pylist()
    if isinstance(compounds, str) or not hasattr(compounds, "__iter__"):
        return [as_pair(compounds)]
    names = list(getattr(compounds, "columns", compounds if isinstance(compounds, Mapping) else ()))
    if names:
        columns = [compounds[name] for name in _word_columns(names)]
        if isinstance(columns[0], str):
            return [as_pair(compounds)]
        compounds = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    return [as_pair(compound) for compound in compounds]


def _word_columns(names: list[Any]) -> list[Any]:
    roles = header_roles(map(str, names), COLUMN_NAMES)
    if "modifier" in roles and "head" in roles:
        return [names[roles["modifier"]], names[roles["head"]]]
    if "phrase" in roles:
        return [names[roles["phrase"]]]
    if roles or len(names) > 2:
        raise CompoundryError(
            f"Cannot tell which of the columns {', '.join(map(str, names))} hold the words. "
            "Name them modifier and head, or compound."
        )
    return names


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("_", " ").split())
