"""Make the data files of `compound_scores`: python -m benchmarks.discovery_model

Word usage is counted in Wikipedia. The weights are fitted on the treebank's even documents.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import conllu
import duckdb
import numpy as np
import pyarrow as pa
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.discovery import gold_compounds, halves, ingest_text
from benchmarks.harness import Bench
from compoundry.formats.parquet import write_parquet
from compoundry.formats.tables import open_table
from compoundry.pipelines.compound_finder import FINDER_COLUMNS, candidates
from compoundry.pipelines.compound_scores import (
    CONTENT_TAGS,
    USAGE_FILE,
    USAGE_STEPS,
    WEIGHTS_FILE,
    features,
    unfamiliar,
)
from compoundry.pipelines.tokens import WORD_COLUMNS, Tokens

LEAST_COUNT = 10
USES = {
    "lower case": "form = lower(form)",
    **{tag: f"pos = '{tag}'" for tag in [*CONTENT_TAGS, "ADV"]},
    "compound": "label = 'compound' AND pos = 'NOUN'",
    "amod": "label = 'amod'",
    "argument": "label IN ('nsubj', 'dobj', 'pobj') AND pos = 'NOUN'",
}
PRECISION, RECALL = 0.85, 0.75


def word_usage(tables: Path) -> pa.Table:
    """Words that are hardly ever in lower case are left out: being unknown says as much."""
    shares = ", ".join(
        f'round({USAGE_STEPS} * sqrt(count_if({test}) / count(*)))::UTINYINT AS "{name}"'
        for name, test in USES.items()
    )
    query = (
        "SELECT lower(form) AS word, "
        "nullif(mode(lower(lemma)) FILTER (pos = 'NOUN'), word) AS lemma, "
        f"{shares} FROM read_parquet($files) GROUP BY word "
        f"HAVING count_if(form = lower(form)) >= {LEAST_COUNT} "
        r"AND regexp_full_match(word, '\pL+') ORDER BY word"
    )
    return duckdb.sql(query, params={"files": open_table(tables, "tokens").files}).to_arrow_table()


def gold_places(sentences: list[conllu.TokenList]) -> Iterator[int]:
    """Where each gold compound starts, in characters other than white space."""
    before = 0
    for sentence in sentences:
        text, starts, end = "".join(sentence.metadata["text"].split()), {}, 0
        for word in sentence:
            form = "".join(word["form"].split())
            if isinstance(word["id"], int):
                starts[word["id"]] = before + end
                end += len(form) * text.startswith(form, end)
        yield from (starts[modifier["id"]] for modifier, _ in gold_compounds(sentence))
        before += len(text)


def fit_weights(tokens: Tokens, gold: list[int]) -> dict[str, float]:
    """The bias is moved to where, in cross-validation, both targets are equally near."""
    rows, verdicts = candidates(tokens)
    columns = dict(features(tokens, rows, verdicts))
    values = np.column_stack(list(columns.values()))
    lengths = np.array([len(form) for form in tokens.table["form"].to_pylist()])
    right = np.isin((np.cumsum(lengths) - lengths)[rows], gold)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    scores = cross_val_predict(model, values, right, cv=KFold(10), method="decision_function")
    scores[verdicts["compound"] & unfamiliar(tokens, rows)] = np.inf
    order = np.argsort(-scores)
    hits = np.cumsum(right[order])
    precision, recall = hits / np.arange(1, len(hits) + 1), hits / len(gold)
    best = np.minimum(precision - PRECISION, recall - RECALL).argmax()
    print(f"Cross-validated: precision {precision[best]:.1%}, recall {recall[best]:.1%}")
    weights = dict(zip(columns, model.fit(values, right).coef_[0].tolist(), strict=True))
    weights["bias"] -= float(scores[order[best]])
    return {name: round(weight, 3) for name, weight in weights.items()}


def main() -> None:
    bench = Bench.from_environment()
    usage = word_usage(bench.tables())
    write_parquet(str(USAGE_FILE), usage, use_dictionary=list(USES), compression_level=19)
    sentences = halves(bench)[0]
    with bench.scratch() as scratch:
        table = open_table(ingest_text(sentences, Path(scratch)), "tokens")
        tokens = Tokens(table.read(FINDER_COLUMNS, dictionaries=WORD_COLUMNS).unify_dictionaries())
    weights = fit_weights(tokens, list(gold_places(sentences)))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
