"""How far the features of one text overlap when it is analysed in two label schemes.

Run with `python -m benchmarks.overlap`. Two parsers disagree about the analysis too, so this is a
lower bound on how well their schemes are mapped.
"""

import gzip
import lzma
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.harness import Bench
from compoundry.api.commands.common import print_table
from compoundry.pipelines.parsing.annotate import parse_tokens
from compoundry.pipelines.parsing.models import prepare_parser
from compoundry.pipelines.readers.base import Piece, ReadOptions
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.relations.features import gr_instances
from compoundry.pipelines.tokens import Tokens

TREEBANKS = [
    ("UD English EWT", "corpora/treebanks/en_ewt.conllu.xz", "conllu", "en"),
    ("PukWaC", "samples/wacky/pukwac.gz", "pukwac", "en"),
    ("UD German GSD test", "corpora/treebanks/de_gsd-ud-test.conllu.xz", "conllu", "de"),
    ("CoNLL-X German", "samples/conll-x/de.conll", "conllx", "de"),
]
Row = tuple[str, str, int, int, str]


def _read(path: Path, format_name: str, lang: str) -> pa.Table:
    format_ = FORMATS[format_name]
    decompress = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(path.suffix, bytes)
    data = decompress(path.read_bytes()).decode(format_.encoding or "utf-8").encode()
    return format_.read(Piece(str(path), path.name, data, data[:65536], ReadOptions(lang))).tokens


def _sentences(table: pa.Table) -> np.ndarray:
    """For each token, the letters of its sentence, which don't depend on the tokeniser."""
    numbers = np.cumsum(table["position"].to_numpy() == 1) - 1
    texts = [""] * (numbers[-1] + 1)
    for number, form in zip(numbers, table["form"].to_pylist(), strict=True):
        texts[number] += "".join(filter(str.isalpha, form))
    return np.array(texts, object)[numbers]


def _compare(text: str, tables: dict[str, pa.Table], lang: str) -> Iterator[Row]:
    features = {
        name: Counter(
            zip(*gr_instances(Tokens(table), lang=lang).to_pydict().values(), strict=True)
        )
        for name, table in tables.items()
    }
    for (one, ones), (other, others) in combinations(features.items(), 2):
        dice = 2 * (ones & others).total() / (ones.total() + others.total())
        yield text, f"{one} and {other}", ones.total(), others.total(), f"{dice:.1%}"


def _novel(data: Path) -> Iterator[Row]:
    rasp = _read(data / "samples/rasp/pnp_1000.rasp.gz", "rasp", "en")
    candc = _read(data / "samples/candc/pnp_1000_tok.cnc.gz", "candc", "en")
    tables = {"RASP": rasp, "C&C": candc, "spaCy": parse_tokens(prepare_parser(None, "en"), rasp)}
    yield from _compare("pnp_1000", tables, "en")
    # C&C fails on some sentences, and the two files cut others differently.
    shared = set(_sentences(candc)[candc["head_offset"].to_numpy() != 0]) & set(_sentences(rasp))
    tables = {
        name: table.filter([text in shared for text in _sentences(table)])
        for name, table in tables.items()
    }
    yield from _compare("pnp_1000, sentences that all parse", tables, "en")


def _treebanks(data: Path) -> Iterator[Row]:
    """spaCy is given the corpus's tokens and lemmas, so that only tags and arcs differ."""
    for title, path, format_name, lang in TREEBANKS:
        own = _read(data / path, format_name, lang)
        parsed = parse_tokens(prepare_parser(None, lang), own)
        parsed = parsed.drop_columns("lemma").append_column("lemma", own["lemma"])
        yield from _compare(title, {"its own": own, "spaCy": parsed}, lang)


if __name__ == "__main__":
    folder = Bench.from_environment().data
    header = ["Text", "Analyses", "First", "Second", "Overlap"]
    print_table(header, [*_novel(folder), *_treebanks(folder)])
