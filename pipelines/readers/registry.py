"""All corpus formats, and telling them apart by content."""

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers import (
    bnc,
    candc,
    conll,
    gigaword,
    mediawiki,
    rasp,
    records,
    text,
    vertical,
)
from compoundry.pipelines.readers.base import Format

# In the order in which they are tried: the most particular first.
FORMATS = {
    format_.name: format_
    for format_ in [
        records.PARQUET,
        mediawiki.MEDIAWIKI,
        bnc.BNC,
        conll.CONLL_U,
        conll.CONLL_X,
        vertical.PUKWAC,
        vertical.DEWAC,
        vertical.UKWAC,
        vertical.VERTICAL,
        rasp.RASP,
        candc.CANDC,
        gigaword.GIGAWORD,
        records.JSON_LINES,
        text.WIKIEXTRACTOR,
        text.TEXT,
    ]
}


def format_named(name: str) -> Format:
    found = FORMATS.get(name.lower().replace("-", ""))
    if found is None:
        raise CompoundryError(f"There is no format {name}. Choose from {', '.join(FORMATS)}.")
    return found


def recognise(head: bytes) -> Format | None:
    return next((format_ for format_ in FORMATS.values() if format_.recognises(head)), None)
