"""Parsing the units that were never parsed before, and joining units into files of tokens.

The parser's output is kept by the content of its input, and is never deleted: a file that is
touched, moved, or left out for a while is not parsed again.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.manifest import fingerprint
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.ingest.ledger import Ledger
from compoundry.pipelines.ingest.reading import Part
from compoundry.pipelines.ingest.rejects import reject_table
from compoundry.pipelines.ingest.units import UNIT_BYTES, Unit, read_units
from compoundry.pipelines.jobs import Job, Message, Outcome, Step
from compoundry.pipelines.parsing.models import ParserSpec
from compoundry.pipelines.readers.base import RawDocument, Reject
from compoundry.pipelines.runner import Runner
from compoundry.pipelines.tokens import TOKEN_SCHEMA, WORDS, Tokens, write_tokens

# A batch is what a kill can lose. A small corpus gets small ones, to occupy every core.
BATCH_BYTES = 768 << 10
SCREENED_BATCH_BYTES = 4 << 20
_FEWEST_BATCHES = 16
_PARSED_COLUMNS = ("lemma", "pos", "tag", "head_offset", "label")

Pairs = Sequence[tuple[str, str]] | None


class Parsed(NamedTuple):
    """Where one unit's tokens lie in its batch's file, in which texts are named by number."""

    start: int
    end: int
    first_text: int = 0
    rejects: Sequence[tuple[str, int, str]] = ()  # the reason, the text's number, an excerpt


def parse_parts(
    parts: Sequence[Part],
    spec: ParserSpec,
    only_pairs: Pairs,
    *,
    workspace: Workspace,
    ledger: Ledger,
    runner: Runner,
) -> list[Part]:
    """The same parts, none with units left. The new ones are in the ledger under their own keys."""

    def store_of(part: Part) -> str:
        pairs = None if part.file else only_pairs
        return workspace.private("parsed", fingerprint(spec.identity, pairs))

    keys = {p.key: fingerprint(p.key, storage.name_of(store_of(p))) for p in parts if p.units}
    pending = [part for part in parts if part.units and keys[part.key] not in ledger.parts]
    batch_of = {store: _parsed_units(store) for store in set(map(store_of, pending))}
    seeds: list[Message] = []
    for (store, raw), group in _grouped(pending, lambda part: (store_of(part), not part.file)):
        screened = raw and only_pairs is not None
        for units in _batches(group, batch_of[store], screened):
            batch = fingerprint(storage.name_of(store), [unit.digest for _, unit in units])
            batch_of[store].update({unit.digest: batch for _, unit in units})
            seeds.append((batch, {"store": store, "raw": raw, "units": units}))
    if seeds:
        parse = partial(_parse_batch, spec=spec, only_pairs=only_pairs, folder=ledger.folder)
        steps = [Step("parsing", parse, len(seeds))]
        runner.run(Job("parsing", ledger.work, seeds, steps, holds_gil=True))
    if pending:
        seeds = [
            (
                keys[part.key],
                {
                    "part": asdict(
                        replace(part, screened=not part.file and only_pairs is not None)
                    ),
                    "store": store_of(part),
                    "batches": [batch_of[store_of(part)][unit.digest] for unit in part.units],
                },
            )
            for part in pending
        ]
        steps = [Step("writing", partial(_join, folder=ledger.folder), len(seeds))]
        (facts,) = runner.run(Job("writing", ledger.work, seeds, steps))
        ledger.add({key: [Part(**part)] for key, part in facts.items()})
    return [ledger.parts[keys[part.key]][0] if part.units else part for part in parts]


def _grouped(parts: Sequence[Part], key: Any) -> Iterator[tuple[Any, list[Part]]]:
    return ((value, list(group)) for value, group in groupby(sorted(parts, key=key), key))


def _parsed_units(store: str) -> dict[str, str]:
    """The batch that holds each unit."""
    present = {file.location for file in storage.list_files(store)}
    indexes = sorted(i for i in present if i.endswith(".json") and f"{i[:-5]}.parquet" in present)
    with ThreadPoolExecutor(16) as pool:
        units = pool.map(lambda index: list(json.loads(storage.read_bytes(index))), indexes)
        return {
            digest: storage.name_of(index).removesuffix(".json")
            for index, digests in zip(indexes, units, strict=True)
            for digest in digests
        }


def _batches(
    parts: Sequence[Part], done: dict[str, str], screened: bool
) -> Iterator[list[tuple[str, Unit]]]:
    """Units that are yet to be parsed, each once and with the name of its file."""
    missing = {u.digest: (p.unit_file, u) for p in parts for u in p.units if u.digest not in done}
    total = sum(unit.size for _, unit in missing.values())
    largest = SCREENED_BATCH_BYTES if screened else BATCH_BYTES
    target = min(max(total // _FEWEST_BATCHES, UNIT_BYTES), largest)
    batch, held = [], 0
    for file, unit in missing.values():
        batch.append((file, unit))
        held += unit.size
        if held >= target:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def _parse_batch(
    key: str, values: list[Any], *, spec: ParserSpec, only_pairs: Pairs, folder: str
) -> Outcome:
    """In: some units. Writes their tokens, and then an index of `Parsed` by digest."""
    from compoundry.pipelines.parsing.annotate import parse_tokens

    store, raw = values[0]["store"], values[0]["raw"]
    units = [(file, Unit(*unit)) for file, unit in values[0]["units"]]
    tables = []
    for file, group in groupby(units, key=lambda pair: pair[0]):
        tables += read_units(storage.join(folder, file), [unit for _, unit in group])
    firsts = np.cumsum([0, *map(len, tables)]).tolist()
    joined = pa.concat_tables(tables).combine_chunks()
    if raw:
        tokens, index = _parse_raw(spec, joined["text"].to_pylist(), firsts, only_pairs)
    else:
        tokens = parse_tokens(spec, joined.drop_columns("row").cast(TOKEN_SCHEMA))
        index = list(map(Parsed, firsts[:-1], firsts[1:]))
    write_tokens(storage.join(store, f"{key}.parquet"), tokens)
    by_digest = {unit.digest: parsed for (_, unit), parsed in zip(units, index, strict=True)}
    storage.write_bytes(storage.join(store, f"{key}.json"), json.dumps(by_digest).encode())
    return Outcome()


def _parse_raw(
    spec: ParserSpec, texts: list[str], firsts: list[int], only_pairs: Pairs
) -> tuple[pa.Table, list[Parsed]]:
    from compoundry.pipelines.parsing.annotate import parse_texts

    documents = [RawDocument(str(number), text) for number, text in enumerate(texts)]
    reading = parse_texts(spec, documents, only_pairs=only_pairs)
    tokens = reading.tokens or TOKEN_SCHEMA.empty_table()
    rows = np.searchsorted(_text_numbers(tokens), firsts).tolist()
    rejects = []
    for reason, _, excerpt in reading.rejects:
        number, _, excerpt = excerpt.partition(": ")
        rejects.append((reason, int(number), excerpt))
    return tokens, [
        Parsed(start, end, first, [reject for reject in rejects if first <= reject[1] < stop])
        for start, end, first, stop in zip(rows, rows[1:], firsts, firsts[1:], strict=False)
    ]


def _text_numbers(tokens: pa.Table) -> np.ndarray:
    if not len(tokens):
        return np.empty(0, np.int32)
    ids, names = Tokens(tokens).words("document")
    return names.cast(pa.int32()).to_numpy()[ids]


def _join(key: str, values: list[Any], *, folder: str) -> Outcome:
    """In: a part and the batch of each of its units. The facts are the finished `Part`."""
    source, store = Part(**values[0]["part"]), values[0]["store"]

    @cache
    def load(batch: str) -> tuple[pa.Table, dict[str, Any]]:
        index = json.loads(storage.read_bytes(storage.join(store, f"{batch}.json")))
        return Tokens.read(storage.join(store, f"{batch}.parquet"), TOKEN_SCHEMA.names).table, index

    slices, index = [], []
    for unit, batch in zip(source.units, values[0]["batches"], strict=True):
        table, batch_index = load(batch)
        index.append(parsed := Parsed(*batch_index[unit.digest]))
        slices.append(table.slice(parsed.start, parsed.end - parsed.start))
    wanted = ["row"] if source.file else ["document", "continues", "file"]
    units = read_units(storage.join(folder, source.unit_file), source.units, wanted)
    part = replace(source, key=key, units=[], records=0, unparsed=0)
    if source.file:
        tagged = Tokens.read(storage.join(folder, source.file), TOKEN_SCHEMA.names).table
        rows = pa.concat_tables(units)["row"].to_numpy()
        tokens = _with_parses(tagged, rows, pa.concat_tables(slices))
    else:
        tokens = _with_names(units, slices, index)
        part.store_rejects(list(_named_rejects(units, index)), folder)
    if len(tokens):
        part.store_tokens(tokens, folder)
    return Outcome(facts=asdict(part))


def _with_parses(tagged: pa.Table, rows: np.ndarray, parsed: pa.Table) -> pa.Table:
    order = np.arange(len(tagged))
    order[rows] = len(tagged) + np.arange(len(rows))
    columns = dict(zip(tagged.column_names, tagged.columns, strict=True))
    for name in _PARSED_COLUMNS:
        both = pa.chunked_array([*tagged[name].chunks, *parsed[name].chunks])
        columns[name] = both.combine_chunks().take(order)
    return pa.table(columns, schema=TOKEN_SCHEMA)


def _with_names(units: list[pa.Table], slices: list[pa.Table], index: list[Parsed]) -> pa.Table:
    """The documents get their names back, and divided ones number their sentences throughout."""
    texts = pa.concat_tables(units).combine_chunks()
    firsts = np.cumsum([0, *map(len, units)])
    text_of = np.concatenate(
        [
            _text_numbers(table) - parsed.first_text + first
            for table, parsed, first in zip(slices, index, firsts, strict=False)
        ]
    )
    tokens = pa.concat_tables(slices).combine_chunks()
    if not len(tokens):
        return tokens
    sentences = Tokens(tokens).numbers("sentence")
    counts = np.zeros(len(texts), np.int32)
    np.maximum.at(counts, text_of, sentences)
    before = np.cumsum(counts) - counts
    opens = ~texts["continues"].to_numpy()
    before -= np.maximum.accumulate(np.where(opens, before, 0))
    columns = dict(zip(tokens.column_names, tokens.columns, strict=True))
    columns["document"] = texts["document"].cast(WORDS).take(text_of)
    columns["sentence"] = (sentences + before[text_of]).astype(np.int32)
    return pa.table(columns, schema=TOKEN_SCHEMA)


def _named_rejects(units: list[pa.Table], index: list[Parsed]) -> Iterator[pa.Table]:
    for unit, parsed in zip(units, index, strict=True):
        rejects = [
            Reject(reason, 0, f"{unit['document'][number - parsed.first_text]}: {excerpt}")
            for reason, number, excerpt in parsed.rejects
        ]
        if rejects:
            yield reject_table(unit["file"][0].as_py(), rejects)
