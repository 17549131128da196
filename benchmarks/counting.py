"""CoNLL-U to `grs` and `coordination`: `ingest` and `extract`, against DuckDB and plain Beam.

DuckDB only joins and counts arcs. The Beam job applies every rewrite, a sentence at a time, and
would take a quarter of an hour on the whole corpus, so its time there is scaled up.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from benchmarks.harness import Bench, Comparison, compoundry, measure
from compoundry.formats.tables import open_table

PARTS = {"small": 1, "large": 40}
STAGE = "CoNLL-U to counts"

_DUCKDB = """
COPY (
    WITH tokens AS MATERIALIZED (
        SELECT row_number() OVER () AS place, head::INT - id::INT AS step, head,
            lower(lemma) AS lemma, pos, label
        FROM read_csv($files, delim = '\t', quote = '', escape = '', header = false,
            auto_detect = false, null_padding = true, strict_mode = false,
            columns = {id: 'TEXT', form: 'TEXT', lemma: 'TEXT', pos: 'TEXT', tag: 'TEXT',
                features: 'TEXT', head: 'TEXT', label: 'TEXT', graph: 'TEXT', misc: 'TEXT'})
        WHERE misc IS NOT NULL
    )
    SELECT noun.lemma AS word, noun.label AS relation, governor.lemma AS context, count(*) AS count
    FROM tokens noun JOIN tokens governor ON governor.place = noun.place + noun.step
    WHERE noun.pos IN ('NOUN', 'PROPN') AND noun.head != '0'
    GROUP BY ALL
    UNION ALL
    SELECT noun.lemma, dependent.label || '-1', dependent.lemma, count(*)
    FROM tokens dependent JOIN tokens noun ON noun.place = dependent.place + dependent.step
    WHERE noun.pos IN ('NOUN', 'PROPN') AND dependent.head != '0'
        AND dependent.pos IN ('NOUN', 'PROPN', 'VERB', 'ADJ', 'ADV')
    GROUP BY ALL
) TO $out (FORMAT parquet)
"""
_RUN_SQL = """
import sys, duckdb
duckdb.sql("SET enable_progress_bar = false")
duckdb.execute(sys.argv[1], {"out": sys.argv[2], "files": sys.argv[3:]})
"""


def run_ours(files: Sequence[Path], out: Path) -> float:
    return compoundry("ingest", *files, "--out", out).seconds + compoundry("extract", out).seconds


def run_duckdb(files: Sequence[Path], out: Path) -> float:
    return measure([sys.executable, "-c", _RUN_SQL, _DUCKDB, out, *files]).seconds


def run_beam(files: Sequence[Path], out: Path) -> float:
    return measure([sys.executable, "-m", "benchmarks.beam_peer", out, *files]).seconds


def same_counts(tables: Path, peer_output: Path) -> str:
    ours, theirs = (duckdb.read_parquet(f"{path}/*") for path in (tables / "grs", peer_output))
    if len(ours) != len(theirs) or len(ours.except_(theirs)):
        raise AssertionError("The counts differ from the per-sentence job's.")
    return f"the same {len(ours):,} counts"


def run(bench: Bench) -> Iterator[Comparison]:
    with bench.scratch() as scratch:
        folder = Path(scratch)
        few = bench.corpus("conllu", PARTS["small"])
        run_ours(few, folder / "few")  # Compiling is paid once, at the first use after installing.
        few_tokens = open_table(folder / "few", "tokens").record.rows
        beam_seconds = run_beam(few, folder / "beam")
        check = same_counts(folder / "few", folder / "beam")
        (folder / "one.conllu").write_text("1\tword\tword\tNOUN\tNN\t_\t0\tROOT\t_\t_\n\n")
        start_up = run_beam([folder / "one.conllu"], folder / "idle")
        for size in bench.sizes:
            files = bench.corpus("conllu", PARTS[size])
            seconds = run_ours(files, folder / size)
            tokens = open_table(folder / size, "tokens").record.rows
            shared = (STAGE, f"{tokens:,} tokens")
            sql_seconds = run_duckdb(files, folder / "arcs.parquet")
            yield Comparison(*shared, "DuckDB, arcs only", seconds, sql_seconds, 2, "another job")
            scaled = "" if tokens == few_tokens else f", scaled up from {few_tokens:,} tokens"
            peer_seconds = start_up + (beam_seconds - start_up) * tokens / few_tokens
            peer = f"per-sentence Beam with conllu{scaled}"
            yield Comparison(*shared, peer, seconds, peer_seconds, 25, check)
