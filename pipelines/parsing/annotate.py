"""Raw text or tagged tokens in, a parsed token table out."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa

from compoundry.pipelines.parsing.models import ParserSpec, local_folder
from compoundry.pipelines.readers.base import RawDocument, Reading
from compoundry.pipelines.tokens import Document, Token, Tokens, token_table


@cache
def _load(spec: ParserSpec) -> Any:
    import spacy

    return spacy.load(local_folder(spec), exclude=["ner", "senter"])


def _token(t: Any) -> Token:
    space = bool(t.whitespace_) or t.i == len(t.doc) - 1
    return Token(t.text, t.lemma_, t.pos_, t.tag_, t.head.i - t.i, t.dep_, "", space)


def parse_texts(
    spec: ParserSpec,
    texts: Sequence[RawDocument],
    *,
    only_pairs: Sequence[tuple[str, str]] | None = None,
) -> Reading:
    documents = []
    for name, text in texts:
        docs = _load(spec).pipe(" ".join(line.split()) for line in text.split("\n"))
        documents.append(Document(name, [list(map(_token, s)) for d in docs for s in d.sents]))
    return Reading(tokens=token_table(documents))


def parse_tokens(spec: ParserSpec, tokens: pa.Table) -> pa.Table:
    from spacy.tokens import Doc

    nlp = _load(spec)
    bounds = Tokens(tokens).sentence_bounds()
    forms = tokens["form"].to_pylist()
    docs = (
        Doc(nlp.vocab, forms[a:b], sent_starts=[True] + [False] * (b - a - 1))
        for a, b in zip(bounds[:-1], bounds[1:], strict=True)
    )
    parsed = token_table([Document("", [list(map(_token, d)) for d in nlp.pipe(docs)])])
    for name in ("lemma", "pos", "tag", "head_offset", "label"):
        at = tokens.schema.get_field_index(name)
        tokens = tokens.set_column(at, tokens.field(at), parsed[name])
    return tokens
