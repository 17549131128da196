"""What the readers of RASP and C&C share. These print graphs: a word may have many heads.

All sentences of a piece are handled at once, as arrays. A relation's subtype is folded into its
label, as in `ncsubj:obj`, `ncmod:poss` and `xcomp:to`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Piece, Reading
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.scans import is_among
from compoundry.pipelines.tokens import (
    MAX_SENTENCE_TOKENS,
    TOKEN_SCHEMA,
    WORDS,
    Token,
    Words,
    indexed_token_table,
)

SUBJECTS = ("ncsubj", "xsubj", "csubj", "subj")  # these have their subtype last, the rest first
NO_WORD = -1


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def starts_with(texts: pa.Array, prefix: str) -> np.ndarray:
    return np.asarray(pc.starts_with(texts, prefix))


def distinct(texts: pa.Array) -> Words:
    encoded = texts.dictionary_encode()
    return Words(encoded.indices.to_numpy(), encoded.dictionary)


def split_words(texts: pa.Array) -> tuple[Words, np.ndarray]:
    """The space-separated words of all the texts, and how many each has."""
    texts = pc.ascii_trim_whitespace(texts)
    lists = pc.ascii_split_whitespace(pc.if_else(pc.equal(texts, ""), None, texts))
    return distinct(lists.flatten()), lists.value_lengths().fill_null(0).to_numpy()


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def tagged(form: str, lemma: str, tag: str) -> Token:
    form, lemma = form.lstrip("\ufeff") or form, lemma.lstrip("\ufeff") or form
    return Token(form, lemma, universal_tag(tag, lemma), tag)


class Lines:
    """A piece's trimmed lines, less blank ones and comments, and the faults of its sentences."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        # A stray byte becomes a lone surrogate, and then "?", which tells it from a real U+FFFD.
        text = piece.data.decode(errors="surrogateescape")
        clean = text.encode(errors="replace")
        lines = pc.split_pattern(pa.array([clean], pa.string()), "\n").flatten()
        lines = pc.ascii_trim_whitespace(pc.utf8_ltrim(lines, "\ufeff"))
        blank = np.asarray(pc.equal(lines, ""))
        self._kept = np.flatnonzero(~(blank | starts_with(lines, "#") | starts_with(lines, "%")))
        self.texts = lines.take(self._kept)
        self.after_blank = np.append(True, blank)[self._kept]
        self._undecodable = np.zeros(len(lines), bool)
        if clean != piece.data:
            stored = np.frombuffer(piece.data, np.uint8)
            changed = np.flatnonzero(stored != np.frombuffer(clean, np.uint8))
            self._undecodable[np.searchsorted(np.flatnonzero(stored == ord("\n")), changed)] = True
        self._faults: dict[int, str] = {}

    def group(self, opens: np.ndarray) -> None:
        """Say which lines open a sentence. The first always does."""
        opens = np.append(True, opens[1:])[: len(opens)]
        self.firsts, self.sentences = np.flatnonzero(opens), np.cumsum(opens) - 1
        self.blame(self.sentences[self._undecodable[self._kept]], "not UTF-8")

    def blame(self, sentences: np.ndarray, reason: str) -> None:
        for sentence in np.unique(sentences).tolist():
            self._faults.setdefault(sentence, reason)

    def reading(
        self, lengths: np.ndarray, words: Sequence[Token], ids: np.ndarray, relations: "Relations"
    ) -> Reading:
        """`lengths` is by sentence, `ids` by token, and `relations` has its rows filled in."""
        self.blame(np.flatnonzero(lengths > MAX_SENTENCE_TOKENS), "sentence too long")
        good = np.ones(len(lengths), bool)
        good[list(self._faults)] = False
        reading = Reading()
        for sentence, reason in sorted(self._faults.items()):
            first = self.firsts[sentence]
            excerpt = "\n".join(self.texts[first : first + 3].to_pylist())[: markup.EXCERPT_BYTES]
            markup.reject(reading, reason, int(self._kept[first]) + 1, excerpt.encode())
        kept = np.flatnonzero(np.repeat(good, lengths))
        lengths = lengths[good & (lengths > 0)]
        table = indexed_token_table([self._piece.name], [len(lengths)], lengths, words, ids[kept])
        columns = dict(zip(table.column_names, table.columns, strict=True))
        if len(kept):
            participles = np.array([word.tag in ("VVN", "VBN") for word in words])[ids]
            arcs = _columns(*_arcs(relations, good[relations.sentences], participles), len(ids))
            columns |= {name: column.take(kept) for name, column in arcs.items()}
        reading.tokens = pa.table(columns, schema=TOKEN_SCHEMA)
        return reading


class Relations(NamedTuple):
    """One row a relation, and one column for each of up to three arguments."""

    sentences: np.ndarray
    names: Words
    counts: np.ndarray  # of arguments
    symbols: np.ndarray  # ids into `spellings`, or NO_WORD
    spellings: pa.Array  # a word of the sentence, or a keyword such as "_", "poss" or "ellip"
    rows: np.ndarray  # the token that each argument is, or NO_WORD


def split_relations(lines: Lines, at: np.ndarray, texts: pa.Array) -> Relations:
    """From `texts` such as "(name a b)", which lie on the lines `at`. No rows are filled in."""
    (ids, spellings), sizes = split_words(pc.utf8_slice_codeunits(texts, 1, -1))
    places = starts_of(sizes)[:, None] + np.arange(4)
    cells = np.append(ids, NO_WORD)[np.where(np.arange(4) < sizes[:, None], places, -1)]
    used, name_ids = np.unique(cells[:, 0], return_inverse=True)
    names = pc.utf8_trim(spellings.take(pa.array(used, mask=used < 0)).fill_null(""), "|")
    counts = sizes - 1
    fits = (counts == 2) | (counts == 3) | is_among(names, ["passive"])[name_ids]
    fits &= matches(names, r"^[\pL_]\w*$")[name_ids]
    fits &= starts_with(texts, "(") & np.asarray(pc.ends_with(texts, ")"))
    sentences, symbols = lines.sentences[at], cells[:, 1:]
    lines.blame(sentences[~fits], "malformed relation")
    return Relations(
        sentences,
        Words(name_ids, names),
        counts,
        symbols,
        spellings,
        np.full_like(symbols, NO_WORD),
    )


def _arcs(
    relations: Relations, wanted: np.ndarray, participles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Words]:
    """The heads, dependents and labels of the `wanted` relations that join two words."""
    _, names, counts, symbols, spellings, rows = relations
    rows = np.where(wanted[:, None], rows, NO_WORD)

    def named(*choices: str) -> np.ndarray:
        return wanted & is_among(names.values, choices)[names.ids]

    def tokens_among(found: np.ndarray) -> np.ndarray:
        marked = np.zeros(len(participles) + 1, bool)  # the last item stands for NO_WORD
        marked[found] = True
        marked[NO_WORD] = False
        return marked

    each = np.arange(len(counts))
    first = ((counts == 3) & ~named(*SUBJECTS)).astype(int)
    heads, dependents = rows[each, first], rows[each, first + 1]
    subtypes = np.where(counts == 3, symbols[each, 2 - 2 * first], NO_WORD)

    passive = tokens_among(rows[named("passive"), 0])
    # A subject of conjoined verbs depends on their conjunction.
    conjuncts = named("conj") & (counts == 2)
    mixed = tokens_among(heads[conjuncts & ~passive[dependents]])
    passive |= tokens_among(heads[conjuncts]) & ~mixed
    # RASP marks no passive on a participle that stands alone, as in "Produced by volunteers".
    active = tokens_among(rows[named("aux", "dobj", *SUBJECTS), 0])
    has_agent = passive | (np.append(participles, False) & ~active)

    words = distinct(pa.concat_arrays([pc.utf8_lower(spellings), pa.array(["obj", "agent", ""])]))
    is_by = is_among(words.values, ["by"])[words.ids[symbols[each, first + 1]]]
    subtypes[named("ncsubj") & passive[heads]] = len(spellings)
    subtypes[named("iobj", "ncmod") & is_by & has_agent[heads]] = len(spellings) + 1

    joins = wanted & ~named("passive") & (heads >= 0) & (dependents >= 0) & (heads != dependents)
    size = len(words.values)
    codes, ids = np.unique((names.ids * size + words.ids[subtypes])[joins], return_inverse=True)
    parts = (names.values.take(codes // size), words.values.take(codes % size))
    labels = [
        f"{name}:{subtype}" if subtype.isalpha() else name
        for name, subtype in zip(*(part.to_pylist() for part in parts), strict=True)
    ]
    merged = distinct(pa.array([*labels, ""]))
    return heads[joins], dependents[joins], Words(merged.ids[ids], merged.values)


def _columns(
    heads: np.ndarray, dependents: np.ndarray, labels: Words, size: int
) -> dict[str, pa.Array]:
    """Each token's first arc, and its others in `more_heads`. The last of the labels is ""."""
    offsets = heads - dependents
    # Sorting by a whole arc finds the repeats. The rest then go back into the file's order.
    order = np.lexsort((labels.ids, offsets, dependents))
    arcs = np.column_stack((dependents, offsets, labels.ids))
    order = np.sort(order[np.diff(arcs[order], axis=0, prepend=-1).any(axis=1)])
    dependents, offsets, ids = arcs[order[np.argsort(dependents[order], kind="stable")]].T
    first = np.diff(dependents, prepend=-1) > 0

    head_offset, label = np.zeros(size, np.int16), np.full(size, len(labels.values) - 1, np.int32)
    head_offset[dependents[first]], label[dependents[first]] = offsets[first], ids[first]
    further = pc.binary_join_element_wise(
        pa.array(offsets[~first]).cast(pa.string()), labels.values.take(ids[~first]), ":"
    )
    bounds = np.searchsorted(dependents[~first], np.arange(size + 1)).astype(np.int32)
    return {
        "head_offset": pa.array(head_offset),
        "label": pa.DictionaryArray.from_arrays(label, labels.values),
        "more_heads": pc.binary_join(pa.ListArray.from_arrays(bounds, further), "|").cast(WORDS),
    }
