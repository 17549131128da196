"""The attribute ruler, run once for each kind of token that its patterns can tell apart."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.pipeline import AttributeRuler

from compoundry.pipelines.parsing.columns import Columns, group_by, sample_doc

READ = {"LOWER", "TAG", "DEP", "IS_SPACE"}
WRITTEN = ["TAG", "DEP", "POS", "MORPH", "LEMMA"]
NO_NEIGHBOUR = "\x00"  # stands beyond the ends of a document


def has_simple_rules(ruler: AttributeRuler) -> bool:
    """Whether each pattern tests one token, or tests two and changes a word that it names."""
    for pattern, target in _patterns(ruler):
        if len(pattern) > 2 or any(not set(token) <= READ for token in pattern):
            return False
        for condition in (token["LOWER"] for token in pattern if "LOWER" in token):
            if isinstance(condition, dict) and _word_expression(condition) is None:
                return False
        if len(pattern) == 2 and not all(map(_is_positive, pattern)):
            return False
        if len(pattern) == 2 and "LOWER" not in target:
            return False
    return all(set(rule["attrs"]) <= set(WRITTEN) for rule in ruler.patterns)


def _patterns(ruler: AttributeRuler) -> Iterator[tuple[list[dict], dict]]:
    for rule in ruler.patterns:
        for pattern in rule["patterns"]:
            yield pattern, pattern[rule["index"]]


def _is_positive(token: dict) -> bool:
    """Whether it asks for something that `NO_NEIGHBOUR` lacks."""
    return "LOWER" in token or isinstance(token.get("DEP", token.get("TAG")), str)


def _word_expression(condition: Any) -> str | None:
    """A regular expression that finds the words which a condition names."""
    match condition:
        case str(word):
            return f"^{re.escape(word)}$"
        case {"IN": list(words), **others} if not others:
            return f"^(?:{'|'.join(map(re.escape, words))})$"
        case {"REGEX": str(expression), **others} if not others:
            return expression
    return None


class Rules:
    def __init__(self, ruler: AttributeRuler) -> None:
        self.ruler = ruler
        self.vocab = ruler.vocab
        patterns = list(_patterns(ruler))
        self.named = _any_word([token for pattern, _ in patterns for token in pattern])
        self.in_pairs = _any_word([target for pattern, target in patterns if len(pattern) == 2])

    def apply(self, columns: Columns, bounds: np.ndarray) -> None:
        words, examples = group_by(columns["LOWER"])
        texts = [self.vocab.strings[key] for key in columns["LOWER"][examples].tolist()]
        is_named = np.array([bool(self.named.search(text)) for text in texts])
        in_pairs = is_named.copy()
        in_pairs[is_named] = [
            bool(self.in_pairs.search(texts[i])) for i in np.flatnonzero(is_named)
        ]
        kinds = group_by(np.where(is_named[words], words, -1), columns["TAG"], columns["DEP"]).ids

        # The neighbours count only for a word that a pattern of two tokens may change.
        count = len(kinds)
        before, after = np.arange(count) - 1, np.arange(count) + 1
        before[bounds[:-1]] = after[bounds[1:] - 1] = count
        before[~in_pairs[words]] = after[~in_pairs[words]] = count
        kinds = np.append(kinds, -1)
        ids, examples = group_by(kinds[before], kinds[:-1], kinds[after])

        windows = np.stack([before[examples], examples, after[examples]], axis=1)
        needed = in_pairs[words[examples], None] | np.array([False, True, False])
        centres = (np.cumsum(needed) - 1)[1::3]
        beyond = {"ORTH": self.vocab[NO_NEIGHBOUR].orth, "SPACY": 1, "TAG": 0, "DEP": 0}
        padded = {name: np.append(columns[name], np.uint64(key)) for name, key in beyond.items()}
        doc = sample_doc(self.vocab, padded, windows[needed], ["TAG", "DEP"])
        for name, values in zip(WRITTEN, self.ruler(doc).to_array(WRITTEN)[centres].T, strict=True):
            columns[name] = np.where(values[ids] != 0, values[ids], columns[name])


def _any_word(tokens: list[dict]) -> re.Pattern[str]:
    expressions = {_word_expression(token["LOWER"]) for token in tokens if "LOWER" in token}
    return re.compile("|".join(f"(?:{expression})" for expression in expressions) or "(?!)")
