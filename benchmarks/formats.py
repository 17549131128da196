"""`ingest` of the same Wikipedia text in every input format, at one size and at ten times that.

Run with `python -m benchmarks.formats [FORMAT...]`. Raw text is parsed, and a corpus with tags
keeps them (`--no-parse`), so that the table shows both the readers' cost and the parser's.
"""

import argparse
import gc
import json
import lzma
import time
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from benchmarks.corpus_writers import written
from benchmarks.harness import Bench, compoundry
from compoundry.formats import storage
from compoundry.pipelines.ingest.compression import SUFFIXES
from compoundry.pipelines.ingest.files import CorpusFile, content, identify
from compoundry.pipelines.ingest.reading import read_data
from compoundry.pipelines.ingest.settings import IngestSettings
from compoundry.pipelines.readers.base import Reading
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.tokens import Document, Token

SMALL_TOKENS = 100_000
COMPRESSED = ["conllu.gz", "conllu.bz2", "conllu.xz", "conllu.zst"]


def compressed(data: bytes, suffix: str) -> bytes:
    if suffix == ".xz":
        return lzma.compress(data, preset=1)
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, SUFFIXES[suffix]) as stream:
        stream.write(data)
    return sink.getvalue().to_pybytes()


def _read(path: Path, format_name: str) -> Reading:
    settings = IngestSettings(format=format_name)
    file: CorpusFile = identify(storage.stat(str(path)), path.name, settings)
    return read_data(file, path.name, b"".join(content(file)), 0, settings)


def _documents(bench: Bench, tokens: int) -> list[Document]:
    table = _read(bench.corpus("conllu", 1)[0], "conllu").tokens.slice(0, tokens)
    rows = zip(
        *table.select(["document", "sentence", *Token._fields]).to_pydict().values(), strict=True
    )
    documents = [
        Document(
            name, [[Token(*row[2:]) for row in rows] for _, rows in groupby(own, itemgetter(1))]
        )
        for name, own in groupby(rows, itemgetter(0))
    ]
    documents[-1].sentences.pop()  # it may have been cut
    return documents


def _write(folder: Path, name: str, documents: list[Document]) -> Path:
    path = folder / f"corpus.{name}"
    format_ = FORMATS[name.partition(".")[0]]
    data = written(format_.name, documents, format_.encoding or "utf-8")
    path.write_bytes(compressed(data, path.suffix) if path.suffix in SUFFIXES else data)
    return path


def run(bench: Bench, names: list[str], small: int, *, reader_only: bool) -> Iterator[list[str]]:
    corpora = [_documents(bench, size) for size in (small, 10 * small)]
    gc.freeze()  # or the readers would pay for walking through all those tokens
    for name in names:
        format_name = name.partition(".")[0]
        with bench.scratch() as scratch:  # loads the compiled code
            _read(_write(Path(scratch), name, corpora[0][:1]), format_name)
        reading, whole = [], []
        for documents in corpora:
            with bench.scratch() as scratch:
                path = _write(Path(scratch), name, documents)
                began = time.process_time()
                _read(path, format_name)
                reading.append(time.process_time() - began)
                if reader_only:
                    continue
                options = ["--format", format_name, "--lang", "en", "--no-parse", "--json"]
                done = compoundry("ingest", path, "--out", f"{scratch}/tables", *options)
                whole.append(done.seconds)
                tokens = sum(len(tokens) for document in documents for tokens in document.sentences)
                # The parser cuts raw text into slightly other tokens.
                tolerance = 0.01 * tokens * FORMATS[format_name].raw
                if abs(json.loads(done.stdout)["tokens"] - tokens) > tolerance:
                    raise RuntimeError(f"{name} should give {tokens} tokens: {done.stdout}")
        yield [name, *(f"{seconds:.3f}" for seconds in reading), *(f"{s:.1f}" for s in whole)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help="default: all")
    parser.add_argument("--tokens", type=int, default=SMALL_TOKENS, help="the smaller size")
    parser.add_argument("--reader-only", action="store_true", help="leave out the whole command")
    args = parser.parse_args()
    names = args.formats or [*FORMATS, *COMPRESSED]
    print(
        "| Format | Reader, small (s) | Reader, large (s) | ingest, small (s) | ingest, large (s) |"
    )
    print("| --- | --: | --: | --: | --: |")
    for row in run(Bench.from_environment(), names, args.tokens, reader_only=args.reader_only):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
