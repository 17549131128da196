"""Corpus files to the token table."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from compoundry.formats import storage
from compoundry.pipelines.ingest.corpus import ingest_corpus
from compoundry.pipelines.ingest.settings import MAX_REJECTS, IngestSettings
from compoundry.pipelines.ingest.survey import Survey, survey
from compoundry.pipelines.readers.base import ReadOptions
from compoundry.pipelines.runner import Runner

Inputs = storage.Location | Sequence[storage.Location]


@dataclass(frozen=True)
class Ingestion:
    """What the token table holds."""

    directory: str
    lang: str
    files: dict[str, int]  # how many of each format
    label_schemes: dict[str, str]  # by format
    parser: str | None  # None if nothing had to be parsed
    documents: int
    sentences: int
    tokens: int
    unparsed_sentences: int
    rejects: dict[str, int]  # bad sentences and records, by reason
    skipped: dict[str, int]  # left out by design, as redirects are
    strays: dict[str, str]  # files that are not corpus text, with the reason

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def ingest(
    inputs: Inputs,
    *,
    out: storage.Location,
    format: str | None = None,
    encoding: str | None = None,
    lang: str | None = None,
    parser: str | None = None,
    parse: bool = True,
    only_pairs: storage.Location | Sequence[storage.Location] | None = None,
    written_only: bool = False,
    all_documents: bool = False,
    text_column: str = "text",
    max_rejects: float = MAX_REJECTS,
    piece_bytes: int | None = None,
    beam_args: Sequence[str] = (),
    progress: bool = False,
) -> Ingestion:
    """Read files, folders or globs into the tables `tokens` and `rejects` in `out`.

    The options are those of `compoundry ingest`. `piece_bytes` sets the size of the pieces that
    files are cut into, and so of the table's files.
    """
    runner = Runner(beam_args, progress)
    settings = IngestSettings(
        options=ReadOptions(lang or "en", written_only, all_documents, text_column),
        guess_lang=lang is None,
        format=format,
        encoding=encoding,
        parser=parser,
        parse=parse,
        only_pairs=_pairs(only_pairs),
        max_rejects=max_rejects,
        piece_bytes=piece_bytes,
    )
    table = ingest_corpus(_listed(inputs), storage.normalize(out), settings, runner)
    details = table.record.details
    known = {name: details[name] for name in Ingestion.__annotations__ if name in details}
    return Ingestion(
        directory=table.directory,
        lang=table.record.settings["lang"],
        files=dict(Counter(item["format"] for item in details["inputs"])),
        tokens=table.record.rows,
        **known,
    )


def check(
    inputs: Inputs,
    *,
    format: str | None = None,
    encoding: str | None = None,
    lang: str | None = None,
    written_only: bool = False,
    all_documents: bool = False,
    text_column: str = "text",
    parse: bool = True,
    max_rejects: float = MAX_REJECTS,
) -> Survey:
    """Sample a corpus, and say what `ingest` would make of it. Nothing is written or fetched."""
    settings = IngestSettings(
        options=ReadOptions(lang or "en", written_only, all_documents, text_column),
        guess_lang=lang is None,
        format=format,
        encoding=encoding,
        parse=parse,
        max_rejects=max_rejects,
    )
    return survey(_listed(inputs), settings)


def _listed(inputs: Inputs) -> list[storage.Location]:
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def _pairs(lists: Inputs | None) -> tuple[tuple[str, str], ...] | None:
    if not lists:
        return None
    from compoundry.formats.compounds import read_compounds

    return tuple(sorted({pair for file in _listed(lists) for pair in read_compounds(file).pairs}))
