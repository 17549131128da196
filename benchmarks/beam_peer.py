"""The per-sentence peer of the counting benchmark: python -m benchmarks.beam_peer OUT FILE..."""

import sys
from collections.abc import Iterable
from pathlib import Path

import apache_beam as beam
import conllu
import pyarrow as pa
from apache_beam.options.pipeline_options import PipelineOptions

from compoundry.pipelines.jobs import available_cores
from compoundry.pipelines.tokens import Token
from tests.pipelines.relations.naive import count_relations

SCHEMA = pa.schema(
    {"word": pa.string(), "relation": pa.string(), "context": pa.string(), "count": pa.int64()}
)
SHARES = 8  # of each file, so that one file occupies every core


def sentence_blocks(file: str, share: int) -> list[str]:
    return Path(file).read_text(encoding="utf-8").split("\n\n")[share::SHARES]


def relations(block: str) -> Iterable[tuple[tuple[str, str, str], int]]:
    sentences = [
        [
            Token(
                word["form"],
                word["lemma"].replace("İ", "i").replace("Σ", "σ"),  # as Arrow lower-cases them
                word["upos"],
                word["xpos"],
                word["head"] and word["head"] - word["id"],
                word["deprel"],
            )
            for word in sentence
        ]
        for sentence in conllu.parse(block)
    ]
    return count_relations(sentences).items()


def as_row(key: tuple[str, str, str], count: int) -> dict[str, object]:
    return dict(zip(SCHEMA.names, (*key, count), strict=True))


def main(out: str, *files: str) -> None:
    options = PipelineOptions(
        [],
        direct_num_workers=available_cores(),
        direct_running_mode="multi_processing",
    )
    with beam.Pipeline("FnApiRunner", options) as pipeline:
        _ = (
            pipeline
            | beam.Create([(file, share) for file in files for share in range(SHARES)])
            | beam.FlatMapTuple(sentence_blocks)
            | beam.FlatMap(relations)
            | beam.CombinePerKey(sum)
            | beam.MapTuple(as_row)
            | beam.io.WriteToParquet(f"{out}/grs", SCHEMA)
        )


if __name__ == "__main__":
    from benchmarks import beam_peer  # so that the workers find its functions by name

    beam_peer.main(*sys.argv[1:])
