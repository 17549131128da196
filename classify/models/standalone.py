"""Compiling a model whose kernel is a sum over the two slots into scores for each word."""

import re

import numpy as np
import pyarrow as pa

from compoundry.classify.evidence import Evidence, needs
from compoundry.classify.expressions import SLOTS, Kernel
from compoundry.classify.models.kernel_model import KernelModel
from compoundry.classify.models.word_scores import WordScores
from compoundry.formats.errors import CompoundryError
from compoundry.formats.lexicon import readings
from compoundry.formats.totals import ranked

DEFAULT_NOUNS = 30_000
BATCH_NOUNS = 8_000
_WORD = re.compile(r"[^\W\d_]+(-[^\W\d_]+)*")


def check_additive(kernel: Kernel) -> None:
    if not kernel.additive:
        raise CompoundryError(
            f"The kernel {kernel} does not split into a score for each word, so it cannot be "
            "--standalone. Use only terms that describe single words, without :rbf, such as "
            "--kernel grs."
        )


def compile_model(model: KernelModel, evidence: Evidence, *, nouns: int) -> WordScores:
    """Score the corpus's most frequent `nouns`, and WordNet's too if the kernel reads it.

    For those, the decision values are the model's own.
    """
    forms = evidence.table("nouns").read()
    candidates = _frequent_lemmas(forms)[:nouns]
    if "wordnet" in needs(model.kernel):
        candidates += filter(_WORD.fullmatch, evidence.wordnet.words("n"))
    candidates = sorted(set(candidates))
    words, batches = [], []
    for start in range(0, len(candidates), BATCH_NOUNS):
        batch = candidates[start : start + BATCH_NOUNS]
        known = evidence.known(model.kernel, batch)
        batch = [word for word, is_known in zip(batch, known, strict=True) if is_known]
        words += batch
        batches.append([_slot_scores(model, evidence, batch, slot) for slot in SLOTS])
    scores = np.concatenate(batches, axis=1, dtype=np.float32)
    variants = _variants(words, forms)
    return WordScores(model.labelling, words, variants, scores, model.svm.intercepts, model.about)


def _frequent_lemmas(forms: pa.Table) -> list[str]:
    return list(filter(_WORD.fullmatch, ranked(forms, ["lemma"])["lemma"].to_pylist()))


def _slot_scores(model: KernelModel, evidence: Evidence, words: list[str], slot: str) -> np.ndarray:
    trained, numbers = np.unique(np.array(model.pairs)[:, SLOTS.index(slot)], return_inverse=True)
    weights = np.zeros((len(trained), len(model.svm.classes)))
    np.add.at(weights, numbers, model.svm.coefficients.T)
    return evidence.word_gram(model.kernel, words, trained.tolist(), part=slot) @ weights


def _variants(words: list[str], forms: pa.Table) -> dict[str, int]:
    """Inflected forms, such as *mice*, that the regular rules would not bring to their noun."""
    numbers = {word: number for number, word in enumerate(words)}
    usual = forms.sort_by([("count", "ascending"), ("lemma", "descending")]).to_pydict()
    variants = {}
    for form, lemma in dict(zip(usual["form"], usual["lemma"], strict=True)).items():
        if lemma in numbers and form not in numbers and _WORD.fullmatch(form):
            by_rule = (other for group in readings(form) for other in group if other in numbers)
            if next(by_rule, None) != lemma:
                variants[form] = numbers[lemma]
    return dict(sorted(variants.items()))
