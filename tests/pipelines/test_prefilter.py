import pytest

from compoundry.pipelines.contexts import (
    CONTEXT_COLUMNS,
    ContextSettings,
    PairSearch,
    context_strings,
    distinct_contexts,
)
from compoundry.pipelines.prefilter import read_likely_sentences
from compoundry.pipelines.tokens import Document, Tokens, token_table, write_tokens
from tests.sentences import random_documents, sentence

AWKWARD = [
    "Ice//NOUN~ -//PUNCT~ Creams/cream/NOUN in//ADP vans/van/NOUN",
    "climbing/climb/VERB frames/frame/NOUN",
]


@pytest.mark.parametrize("any_tag", [False, True])
@pytest.mark.parametrize(
    ("pairs", "found"),
    [
        ([("cheese", "knife"), ("history", "book")], True),
        ([("cat", "cat")], True),
        ([("ice-cream", "van")], True),
        ([("climbing", "frame")], None),
        ([("unseen", "dog")], False),
    ],
)
def test_no_context_is_lost(tmp_path, pairs, found, any_tag):
    file = str(tmp_path / "tokens.parquet")
    awkward = Document("awkward", [sentence(text) for text in AWKWARD])
    write_tokens(file, token_table([*random_documents(3, 40), awkward]))
    search = PairSearch.of(pairs, None, ContextSettings(any_tag=any_tag))
    whole = Tokens.read(file, CONTEXT_COLUMNS)
    likely = read_likely_sentences(file, CONTEXT_COLUMNS, pairs, search.keys, by_form=any_tag)
    expected, got = (distinct_contexts(context_strings(part, search)) for part in (whole, likely))
    assert got.to_pylist() == expected.to_pylist()
    assert bool(got.num_rows) == (any_tag if found is None else found)
    assert len(likely) < len(whole)
