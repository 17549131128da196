"""Ingesting a corpus, from finding its files to publishing `tokens` and `rejects`."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import TableRecord, fingerprint, read_manifest
from compoundry.formats.parquet import read_parquet, write_parquet
from compoundry.formats.tables import StoredTable, find_table
from compoundry.formats.workspace import Workspace, open_workspace
from compoundry.pipelines.ingest.files import CorpusFile
from compoundry.pipelines.ingest.inputs import (
    Stray,
    describe_strays,
    find_inputs,
    identify_all,
    nothing_to_read,
)
from compoundry.pipelines.ingest.language import with_language
from compoundry.pipelines.ingest.ledger import Ledger
from compoundry.pipelines.ingest.parsing import parse_parts
from compoundry.pipelines.ingest.plan import READER_VERSION, read_sources, sources_of
from compoundry.pipelines.ingest.reading import Part
from compoundry.pipelines.ingest.rejects import (
    NOT_UTF8,
    REJECT_SCHEMA,
    describe_counts,
    describe_first,
    shifted,
)
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.parsing.models import prepare_parser
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.relations.labels import scheme_of
from compoundry.pipelines.runner import Runner

log = logging.getLogger("compoundry")


def ingest_corpus(
    patterns: Sequence[storage.Location], out: str, settings: IngestSettings, runner: Runner
) -> StoredTable:
    inputs, strays = find_inputs(patterns, out=out)
    listing = [(item.info, item.name) for item in inputs]
    request = fingerprint(READER_VERSION, listing, asdict(settings))
    if table := _already_made(out, request):
        log.info("The tokens table in %s is up to date.", out)
        return table
    files, strays = identify_all(inputs, strays, settings, alone=len(inputs) == 1)
    if not files:
        raise nothing_to_read(patterns, strays)
    settings = with_language(settings, files)
    _announce(files, strays, settings)
    with open_workspace(out) as workspace:
        for name in ("tokens", "rejects"):
            workspace.current(name, request)  # refuses a stranger's files before any work is done
        earlier = read_manifest(out).get("tokens")
        ledger = Ledger(workspace)
        if earlier and not find_table(out, "tokens"):
            # The table's files are links to the ledger's, which may be what was found damaged.
            ledger.keep_only([])
        sources = sources_of(files, settings)
        read_sources(sources, settings, ledger, runner)
        parts = _numbered([ledger.parts[source.key] for source in sources])
        _check_rejects(parts, ledger, settings, patterns)
        parser = None
        if any(part.units for part in parts):
            stage_in = None if runner.is_local else workspace.private("parsers")
            spec = prepare_parser(settings.parser, settings.options.lang, stage_in=stage_in)
            parser = spec.identity
            parts = parse_parts(
                parts, spec, settings.only_pairs, workspace=workspace, ledger=ledger, runner=runner
            )
            _check_rejects(parts, ledger, settings, patterns)
        details = {"request": request, "parser": parser, **_details(files, strays, parts, settings)}
        table = _publish(workspace, ledger, parts, settings, details)
        keys = [*(source.key for source in sources), *(part.key for part in parts)]
        ledger.keep_only([key for key in keys if key in ledger.parts])
    _report(table, earlier)
    return table


def _already_made(out: str, request: str) -> StoredTable | None:
    table = find_table(out, "tokens")
    if (
        not table
        or table.record.details.get("request") != request
        or not find_table(out, "rejects")
    ):
        return None
    settings, parser = table.record.settings, table.record.details["parser"]
    if parser and settings["parser"]:  # a folder's content may have changed
        spec = prepare_parser(settings["parser"], settings["lang"], stage_in=None)
        return table if spec.identity == parser else None
    return table


def _announce(
    files: Sequence[CorpusFile], strays: Sequence[Stray], settings: IngestSettings
) -> None:
    if strays:
        log.info("Skipping %s.", describe_strays(strays))
    formats = Counter(file.format for file in files)
    plain = [file.name for file in files if file.format == "text"]
    if plain and len(formats) > 1:
        more = f" and {len(plain) - 3:,} more" if len(plain) > 3 else ""
        log.info("Reading %s%s as plain text, beside other formats.", ", ".join(plain[:3]), more)
    raw = any(FORMATS[name].raw for name in formats)
    if raw and not settings.parse:
        log.info("Raw text has no tags to keep, so it is parsed despite --no-parse.")
    if settings.only_pairs is not None and not all(FORMATS[name].raw for name in formats):
        log.info("--only-pairs screens raw text only. The annotated files are read in full.")


def _numbered(sources: Sequence[Sequence[Part]]) -> list[Part]:
    """All parts in order, each knowing how many lines of its file come before it."""
    parts = []
    for source in sources:
        lines = 0
        for part in source:
            parts.append(replace(part, lines_before=lines))
            lines += part.lines
    return parts


def _reject_tables(parts: Sequence[Part], ledger: Ledger) -> Iterator[pa.Table]:
    for part in parts:
        for name in part.reject_files:
            yield shifted(read_parquet(ledger.location(name)), part.lines_before)


def _total(counts: Iterator[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter[str]()).most_common())


def _check_rejects(
    parts: Sequence[Part],
    ledger: Ledger,
    settings: IngestSettings,
    patterns: Sequence[storage.Location],
) -> None:
    rejects = _total(part.rejects for part in parts)
    bad = sum(rejects.values())
    total = bad + sum(part.sentences + part.records for part in parts)
    if bad and (bad > settings.max_rejects * total or bad == total):
        cure = "--encoding" if NOT_UTF8 in rejects else "--format"
        if bad < total:
            cure += ", or allow more with --max-rejects"
        raise CompoundryError(
            f"{bad:,} of {total:,} sentences or records are bad ({describe_counts(rejects)}), "
            f"and the limit is {100 * settings.max_rejects:g}%. The first is in "
            f"{describe_first(next(_reject_tables(parts, ledger)))}. "
            f"Check the file and {cure}."
        )
    if total == 0:
        skipped = _total(part.skipped for part in parts)
        reason = f" (left out: {describe_counts(skipped)})" if skipped else ""
        if any(part.screened for part in parts):
            reason = " that could hold a pair of --only-pairs"
        raise CompoundryError(
            f"Found no sentence in {patterns[0]}{reason}. Check the input and the options."
        )


def _details(
    files: Sequence[CorpusFile],
    strays: Sequence[Stray],
    parts: Sequence[Part],
    settings: IngestSettings,
) -> dict[str, Any]:
    filled = [part for part in parts if part.file]
    labels: dict[str, set[str]] = {}
    for part in filled:
        labels.setdefault(part.format, set()).update(part.labels)
    return {
        "inputs": [
            {
                "file": f.location,
                "bytes": f.stored_bytes,
                "format": f.format,
                "encoding": f.encoding,
            }
            for f in files
        ],
        "strays": {stray.location: stray.reason for stray in strays},
        "label_schemes": {name: scheme_of(found) for name, found in labels.items()},
        "documents": sum(part.documents for part in filled),
        "sentences": sum(part.sentences for part in filled),
        "unparsed_sentences": sum(part.unparsed for part in filled),
        "rejects": _total(part.rejects for part in parts),
        "skipped": _total(part.skipped for part in parts),
        "file_tokens": [part.tokens for part in filled],
        "screened": [part.screened for part in filled],
        "only_pairs": settings.only_pairs and list(map(list, settings.only_pairs)),
    }


def _publish(
    workspace: Workspace,
    ledger: Ledger,
    parts: Sequence[Part],
    settings: IngestSettings,
    details: dict[str, Any],
) -> StoredTable:
    reject_files: list[str] = []
    for table in (
        _reject_tables(parts, ledger) if details["rejects"] else [REJECT_SCHEMA.empty_table()]
    ):
        reject_files.append(storage.join(ledger.work, f"rejects-{len(reject_files)}.parquet"))
        write_parquet(reject_files[-1], table)
    content = fingerprint([part.key for part in parts], details["only_pairs"])
    chosen = {**asdict(settings), **asdict(settings.options)}
    for name in ("options", "guess_lang", "only_pairs"):
        del chosen[name]
    tokens = workspace.publish(
        "tokens",
        [ledger.location(part.file) for part in parts if part.file],
        fingerprint=content,
        command="ingest",
        rows=sum(details["file_tokens"]),
        settings=chosen,
        details=details,
    )
    workspace.publish(
        "rejects",
        reject_files,
        fingerprint=content,
        command="ingest INPUT --out",
        rows=sum(details["rejects"].values()),
        sources=[tokens],
    )
    return tokens


def _report(table: StoredTable, earlier: TableRecord | None) -> None:
    details = table.record.details
    before = [item["file"] for item in earlier.details.get("inputs", [])] if earlier else []
    if dropped := sorted(set(before) - {item["file"] for item in details["inputs"]}):
        more = f" and {len(dropped) - 1:,} more" if len(dropped) > 1 else ""
        log.info(
            "The table no longer holds %s%s. To add to a corpus, name its old files too; "
            "they are not parsed again.",
            dropped[0],
            more,
        )
    if NOT_UTF8 in details["rejects"]:
        log.warning("Some lines are not UTF-8. If a file is in another encoding, give --encoding.")
    if "unknown" in details["label_schemes"].values():
        log.warning("Some relation labels are of no known scheme, and will give no features.")
