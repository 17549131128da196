"""Compounds as Python callers pass them."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from compoundry.formats.errors import CompoundryError


def as_pair(compound: Any) -> tuple[str, str]:
    """From "cheese knife" or ("cheese", "knife"). In a string, the last word is the head."""
    if isinstance(compound, str):
        words = list(_plain(compound).rpartition(" ")[::2])
    elif isinstance(compound, Iterable):
        words = [_plain(word) if isinstance(word, str) else "" for word in compound]
    else:
        words = []
    if len(words) != 2 or not all(word and word.isprintable() for word in words):
        raise CompoundryError(
            f"{compound!r} is not a compound. Give a modifier and a head, as in 'cheese knife'."
        )
    return words[0], words[1]


def as_pairs(compounds: Any) -> list[tuple[str, str]]:
    """From an iterable of compounds, or from a table: its `modifier` and `head`, or its rows."""
    if hasattr(compounds, "to_pydict"):
        compounds = compounds.to_pydict()
    names = list(getattr(compounds, "columns", compounds if isinstance(compounds, dict) else ()))
    if names:
        names = ["modifier", "head"] if {"modifier", "head"} <= set(names) else names
        columns = [compounds[name] for name in names]
        compounds = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    return [as_pair(compound) for compound in compounds]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("_", " ").split())
