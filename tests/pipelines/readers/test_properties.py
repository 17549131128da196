"""Every reader on random documents, whole and damaged."""

import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from benchmarks.corpus_writers import paragraphs, written
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.interning import intern_spans
from compoundry.pipelines.readers.registry import FORMATS, recognise
from tests.pipelines.readers.pieces import (
    AWKWARD,
    assert_sound,
    awkward_documents,
    damaged,
    read,
    sentences,
)

KEPT_COLUMNS = {
    "conllu": "form lemma pos tag head_offset label space_after",
    "conllx": "form lemma tag head_offset label",
    "pukwac": "form lemma tag head_offset label",
    "ukwac": "form lemma tag",
    "dewac": "form lemma tag",
    "vertical": "form lemma tag",
    "bnc": "form lemma tag",
    "rasp": "form head_offset",
    "candc": "form lemma tag head_offset",
}
RAW = [name for name, format_ in FORMATS.items() if format_.raw]


def test_every_format_is_covered():
    assert {*KEPT_COLUMNS, *RAW} == set(FORMATS)


@pytest.mark.parametrize("name", KEPT_COLUMNS)
def test_annotated_documents_come_back_as_written(name):
    columns = KEPT_COLUMNS[name].split()
    for seed in range(8):
        documents = awkward_documents(seed)
        reading = read(name, written(name, documents))
        assert not reading.rejects
        assert sentences(reading.tokens, *columns) == [
            [tuple(getattr(token, column) for column in columns) for token in tokens]
            for document in documents
            for tokens in document.sentences
        ]


@pytest.mark.parametrize("name", RAW)
def test_raw_documents_come_back_as_written(name):
    # In wikitext these are markup, and WikiExtractor's escaped tags are removed on purpose.
    markup = {"mediawiki": [*"#_'<>()", "#tag", "<s>"], "wikiextractor": [*"<>", "<s>"]}
    words = [word for word in AWKWARD if word not in markup.get(name, [])]
    for seed in range(8):
        documents = awkward_documents(seed, words=words)
        reading = read(name, written(name, documents))
        expected = [(document.name, "\n".join(paragraphs(document))) for document in documents]
        if name == "text":
            expected = [("corpus", "\n".join(text for _, text in expected))]
        if name == "gigaword":  # a hyphen at the end of a line joins it to the next
            reading.texts = [(id_, text.replace("- ", "-")) for id_, text in reading.texts]
            expected = [(id_, text.replace("- ", "-")) for id_, text in expected]
        assert (reading.texts, reading.rejects) == (expected, [])


@pytest.mark.parametrize("name", sorted(set(FORMATS) - {"dewac"}))
def test_a_format_is_recognised_by_its_content(name):
    for seed in range(8):
        assert recognise(written(name, awkward_documents(seed, words=["word"]))).name == name


@pytest.mark.parametrize("name", [name for name in FORMATS if not FORMATS[name].compiled])
def test_damage_gives_sound_output_or_a_clear_error(name):
    rng = random.Random(1)
    whole = written(name, awkward_documents(3, 2))
    for _ in range(60):
        data = damaged(whole, rng)
        recognise(data)
        with suppress(CompoundryError):
            assert_sound(read(name, data))


def test_the_compiled_scanners_stay_within_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.pipelines.readers.fuzz", "150"],
        cwd=Path(__file__).parents[3],
        env=os.environ | checked,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_interning_numbers_strings_as_a_dictionary_does():
    rng = random.Random(0)
    # Lengths on either side of the key's 31 bytes, and enough strings to grow the table twice.
    words = [
        "x" * rng.choice([0, 7, 27, 30, 300]) + str(rng.randrange(2000)) for _ in range(20_000)
    ]
    ends = np.cumsum([len(word) for word in words])
    spans = np.column_stack([np.append(0, ends[:-1]), ends]).astype(np.int32)
    ids, values = intern_spans(np.frombuffer("".join(words).encode(), np.uint8), spans)
    assert values.to_pylist() == list(dict.fromkeys(words))
    assert values.take(ids).to_pylist() == words
