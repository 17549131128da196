"""Reading the files that the ledger lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

from compoundry.formats.manifest import fingerprint
from compoundry.pipelines.ingest.cutting import (
    Span,
    cut_files,
    has_row_groups,
    is_one_piece,
    piece_bytes,
)
from compoundry.pipelines.ingest.files import CorpusFile
from compoundry.pipelines.ingest.ledger import Ledger
from compoundry.pipelines.ingest.reading import Part, read_task
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.jobs import Job, Step
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.runner import Runner

# Goes up whenever a reader would give other tokens for the same file.
READER_VERSION = 1
# In a corpus of more files than this, small ones share a task and a file of the table.
FEW_FILES = 16
_FILES_PER_TASK = 256
# Python readers get processes only for enough input to repay starting them.
_PROCESS_BYTES = 2 << 20


class Source(NamedTuple):
    """One file, or a run of small ones."""

    key: str
    files: list[CorpusFile]


def sources_of(files: Sequence[CorpusFile], settings: IngestSettings) -> list[Source]:
    choices = [READER_VERSION, asdict(settings.options), settings.parse, settings.piece_bytes]
    return [Source(fingerprint(choices, run), run) for run in _runs(files, settings)]


def _is_whole(file: CorpusFile, settings: IngestSettings) -> bool:
    return is_one_piece(file, settings) and not has_row_groups(file)


def _runs(files: Sequence[CorpusFile], settings: IngestSettings) -> Iterator[list[CorpusFile]]:
    """A file's own name and size say whether it ends a run, so a new file changes one run only."""
    run: list[CorpusFile] = []
    held = 0.0
    for file in files:
        share = 2 * (file.size or 0) / piece_bytes(file, settings)
        joins = len(files) > FEW_FILES and _is_whole(file, settings) and share < 1
        if run and (not joins or file.format != run[0].format or held + share > 2):
            yield run
            run, held = [], 0
        run.append(file)
        held += share
        draw = int(fingerprint(file.name), 16) / 2**64
        if not joins or draw < max(share, 1 / _FILES_PER_TASK):
            yield run
            run, held = [], 0
    if run:
        yield run


def read_sources(
    sources: Sequence[Source], settings: IngestSettings, ledger: Ledger, runner: Runner
) -> None:
    pending = [source for source in sources if source.key not in ledger.parts]
    if not pending:
        return
    large = {key: files[0] for key, files in pending if not _is_whole(files[0], settings)}
    pieces = cut_files(large, settings, runner, ledger.work)
    tasks: dict[str, dict[str, list[Span]]] = {}
    for key, files in pending:
        whole = [Span(file, 0, 0, file.size or 0) for file in files]
        groups = [[span] for span in pieces[key]] if key in large else [whole]
        tasks[key] = {f"{key}-{number:06}": spans for number, spans in enumerate(groups)}
    seeds = [seed for task in tasks.values() for seed in task.items()]
    in_python = sum(
        max(span.end - span.start, span.file.stored_bytes if has_row_groups(span.file) else 0)
        for _, spans in seeds
        for span in spans
        if not FORMATS[span.file.format].compiled
    )
    facts = {}
    if seeds:
        read = partial(read_task, settings=settings, work=ledger.work, folder=ledger.folder)
        steps = [Step("reading", read, len(seeds))]
        job = Job("reading", ledger.work, seeds, steps, holds_gil=in_python > _PROCESS_BYTES)
        (facts,) = runner.run(job)
    ledger.add({key: [Part(**facts[name]) for name in task] for key, task in tasks.items()})
