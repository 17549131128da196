import csv
import io
import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compoundry.formats import exports
from compoundry.formats.exports import csv_chunks, json_chunks, text_chunks

SCHEMA = pa.schema({"number": pa.float64(), "word": pa.string()})
ROWS = st.lists(
    st.fixed_dictionaries(
        {"number": st.none() | st.floats(-1, 1), "word": st.none() | st.text('a é=-",;\n\\')}
    ),
    max_size=8,
)


@pytest.fixture(autouse=True, scope="module")
def small_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exports, "CHUNK_ROWS", 3)
        yield


def written(chunks, rows, schema=SCHEMA):
    return b"".join(chunks(pa.Table.from_pylist(rows, schema))).decode()


@given(ROWS)
def test_json_reads_back(rows):
    assert json.loads(written(json_chunks, rows)) == rows


@given(ROWS)
def test_csv_reads_back_with_formulas_as_text(rows):
    read = list(csv.DictReader(io.StringIO(written(csv_chunks, rows), newline="")))
    assert [float(row["number"]) if row["number"] else None for row in read] == [
        row["number"] for row in rows
    ]
    words = [row["word"] or "" for row in rows]
    assert [row["word"] for row in read] == ["'" * w.startswith(("=", "-")) + w for w in words]


def test_lists_are_json_in_both():
    rows = [{"items": ["a", "b"]}, {"items": None}]
    assert json.loads(written(json_chunks, rows, None)) == rows
    assert written(csv_chunks, rows, None) == 'items\n"[""a"", ""b""]"\n\n'


def test_text_is_aligned():
    rows = [{"word": "café crème", "p": 0.456}, {"word": "ox", "p": None}, {"word": None, "p": 1.0}]
    assert written(text_chunks, rows, None).splitlines() == [
        "word        p",
        "café crème  0.46",
        "ox",
        "            1.00",
    ]
