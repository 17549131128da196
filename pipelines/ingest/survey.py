"""A quick look at a corpus: samples are read as `ingest` would read them, and the counts scaled."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.ingest.compression import unpacked_size
from compoundry.pipelines.ingest.cutting import Span, has_row_groups, read_range
from compoundry.pipelines.ingest.files import CorpusFile, content
from compoundry.pipelines.ingest.inputs import (
    find_inputs,
    identify_all,
    nothing_to_read,
)
from compoundry.pipelines.ingest.language import main_language, mixed_languages
from compoundry.pipelines.ingest.reading import count_records, read_data, read_span
from compoundry.pipelines.ingest.rejects import describe_counts, describe_first, reject_table
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.ingest.units import BYTES_PER_TOKEN, unparsed_rows
from compoundry.pipelines.jobs import available_cores
from compoundry.pipelines.readers.base import MAX_DOCUMENT_BYTES, Reading
from compoundry.pipelines.readers.records import row_group_sizes
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.relations.labels import scheme_of
from compoundry.pipelines.tokens import Tokens

SAMPLE_BYTES = 1 << 20
FILES_IDENTIFIED = 200
FILES_SAMPLED = 6  # of each format
# Rough rates for one core, since measuring the parser would mean fetching it.
PARSED_TOKENS_PER_SECOND = 40_000
COMPILED_TOKENS_PER_SECOND = 4_000_000
UNPACKED_BYTES_PER_SECOND = {"gzip": 200e6, "bz2": 25e6, "xz": 80e6, "zstd": 500e6}
START_SECONDS = 2

T = TypeVar("T")


@dataclass
class FormatSurvey:
    """The files of one format. Counts are estimates, unless `exact`."""

    format: str
    encoding: str | None
    files: int
    bytes: int
    lang: str
    label_scheme: str = "none"
    tokens: int = 0
    tokens_to_parse: int = 0
    exact: bool = False
    rejected_share: float = 0.0
    core_seconds: float = 0.0


@dataclass
class Survey:
    formats: list[FormatSurvey] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # `ingest` would go on
    errors: list[str] = field(default_factory=list)  # `ingest` would stop
    cores: int = 1
    expected_seconds: float = 0.0

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Sample(NamedTuple):
    file: CorpusFile
    reading: Reading
    share: float  # of the file
    at_start: bool
    seconds: float


def survey(patterns: Sequence[storage.Location], settings: IngestSettings) -> Survey:
    result = Survey(cores=available_cores())
    inputs, strays = find_inputs(patterns)
    chosen = _spread(inputs, FILES_IDENTIFIED)
    files: list[CorpusFile] = []
    for item in chosen:
        try:
            found, strays = identify_all([item], strays, settings, alone=len(inputs) == 1)
        except CompoundryError as error:
            result.errors.append(str(error))
        else:
            files += found
    if not files and not result.errors:
        raise nothing_to_read(patterns, strays)
    result.problems += [f"{stray.location} is skipped: {stray.reason}." for stray in strays]
    if mixed := mixed_languages(files):
        (result.errors if settings.guess_lang else result.problems).append(mixed)
    scale = sum(i.info.size for i in inputs) / max(sum(i.info.size for i in chosen), 1)
    for name in dict.fromkeys(file.format for file in files):
        group = [file for file in files if file.format == name]
        found_format = FormatSurvey(
            format=name,
            encoding=group[0].encoding,
            files=round(len(group) * len(inputs) / len(chosen)),
            bytes=round(scale * sum(file.stored_bytes for file in group)),
            lang=main_language(group, settings.options.lang),
        )
        result.formats.append(found_format)
        _measure(found_format, _spread(group, FILES_SAMPLED), settings, result)
    if not result.errors and not any(found.tokens for found in result.formats):
        result.errors.append("The samples hold no sentence. Check the input and the options.")
    work = sum(found.core_seconds for found in result.formats)
    result.expected_seconds = round(START_SECONDS + work / result.cores, 1)
    return result


def _spread(items: Sequence[T], most: int) -> list[T]:
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _measure(
    found: FormatSurvey, files: Sequence[CorpusFile], settings: IngestSettings, result: Survey
) -> None:
    samples: list[Sample] = []
    for file in files:
        try:
            samples += list(_samples(file, settings))
        except CompoundryError as error:
            result.errors.append(str(error))
    if not samples:
        return
    labels: set[str] = set()
    tokens = to_parse = seconds = 0.0
    kept = 0
    for _, reading, _, _, elapsed in samples:
        raw_tokens = sum(len(text) for _, text in reading.texts) / BYTES_PER_TOKEN
        tokens, to_parse = tokens + raw_tokens, to_parse + raw_tokens
        kept += count_records(reading, found.format)
        seconds += elapsed
        if reading.tokens:
            columns = Tokens(reading.tokens)
            tokens += len(columns)
            kept += len(columns.sentence_bounds()) - 1
            labels.update(columns.words("label").values.to_pylist())
            bare = unparsed_rows(reading.tokens, by_sentence=FORMATS[found.format].heads_optional)
            if settings.parse and bare is not None:
                to_parse += np.count_nonzero(bare)
    scale = found.bytes / sum(sample.share * sample.file.stored_bytes for sample in samples)
    found.label_scheme = scheme_of(labels)
    found.tokens, found.tokens_to_parse = round(scale * tokens), round(scale * to_parse)
    found.exact = scale == 1 and not FORMATS[found.format].raw
    work = seconds + tokens / COMPILED_TOKENS_PER_SECOND + to_parse / PARSED_TOKENS_PER_SECOND
    found.core_seconds = round(scale * work, 1)
    _note_problems(found, samples, kept, settings, result)


def _note_problems(
    found: FormatSurvey,
    samples: Sequence[Sample],
    kept: int,
    settings: IngestSettings,
    result: Survey,
) -> None:
    title = FORMATS[found.format].title
    reasons = Counter(reject.reason for sample in samples for reject in sample.reading.rejects)
    if reasons:
        found.rejected_share = reasons.total() / (reasons.total() + kept)
        first = next(sample for sample in samples if sample.reading.rejects)
        reject = first.reading.rejects[0]
        reject = reject if first.at_start else reject._replace(line=0)
        (result.errors if found.rejected_share > settings.max_rejects else result.problems).append(
            f"{found.rejected_share:.1%} of the sampled {title} is bad ({describe_counts(reasons)})"
            f", as in {describe_first(reject_table(first.file.location, [reject]))}."
        )
    elif not kept:
        result.problems.append(f"The sampled {title} holds no sentence.")
    if skipped := sum((sample.reading.skipped for sample in samples), Counter[str]()):
        result.problems.append(f"Left out of the sampled {title}: {describe_counts(skipped)}.")
    if found.label_scheme == "unknown":
        result.problems.append(f"The labels of the {title} are of no known scheme.")


def _samples(file: CorpusFile, settings: IngestSettings) -> Iterator[Sample]:
    if has_row_groups(file):
        if sizes := row_group_sizes(file.location, settings.options):
            began = time.process_time()
            reading = read_span(Span(file, 0, 0, 1), settings, "")
            share = max(sizes[0], 1) / max(sum(sizes), 1)
            yield Sample(file, reading, share, True, time.process_time() - began)
        return
    size = file.size or unpacked_size(
        file.location, file.compression, file.stored_bytes, 4 * SAMPLE_BYTES
    )
    spread = file.seekable and size > 4 * SAMPLE_BYTES
    for at in (0, size // 2, size - SAMPLE_BYTES) if spread else (0,):
        start, data, ends = _window(file, at)
        if not data:
            continue
        began = time.process_time()
        reading = read_data(file, file.name, data, start, settings)
        # The scanner's time on a sample is mostly that of loading it.
        seconds = 0 if FORMATS[file.format].compiled else time.process_time() - began
        if file.compression:
            seconds += len(data) / UNPACKED_BYTES_PER_SECOND[file.compression]
        share = 1 if start == 0 and ends else len(data) / size
        yield Sample(file, reading, share, start == 0, seconds)


def _window(file: CorpusFile, at: int) -> tuple[int, bytes, bool]:
    """Whole records from about `at`: their place, their bytes, and whether they end the file."""
    format_ = FORMATS[file.format]
    for width in (SAMPLE_BYTES, MAX_DOCUMENT_BYTES // 4):
        if file.seekable:
            end = min(at + width, file.stored_bytes)
            data, ends = bytes(read_range(file, [], at, end, "")), end == file.stored_bytes
        else:
            stream = content(file, width)
            data, ends = next(stream, b""), not next(stream, b"")
        if at == 0 and ends:
            return 0, data, True
        for pattern in filter(None, (format_.boundary, format_.fallback)):
            cuts = [match.start() for match in pattern.finditer(data, 1)]
            first = 0 if at == 0 or not cuts else cuts[0]
            last = len(data) if ends else max(cuts, default=0)
            if cuts and last - first > len(data) // 4:
                return at + first, data[first:last], ends
    return at, b"", False
