"""`discover` on the raw text of the English Web Treebank, against its own `compound` arcs.

    python -m benchmarks.discovery

A gold compound is a NOUN that is a `compound` of the NOUN after it, where no other `compound` arc
touches either. The finder was fitted on the even documents; the odd ones are held out.
"""

import io
import lzma
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import conllu
import pyarrow.parquet as pq

from benchmarks.harness import Bench, compoundry


def gold_compounds(sentence: conllu.TokenList) -> Iterator[tuple[conllu.Token, conllu.Token]]:
    words = [word for word in sentence if isinstance(word["id"], int)]
    arcs = [(word["id"], word["head"]) for word in words if word["deprel"] == "compound"]
    touched = Counter(position for arc in arcs for position in arc)
    for dependent, governor in arcs:
        modifier, head = words[dependent - 1], words[governor - 1]
        alone = touched[dependent] == touched[governor] == 1
        if alone and governor == dependent + 1 and modifier["upos"] == head["upos"] == "NOUN":
            yield modifier, head


def halves(bench: Bench) -> list[list[conllu.TokenList]]:
    text = lzma.decompress((bench.data / "corpora/treebanks/en_ewt.conllu.xz").read_bytes())
    parts: list[list[conllu.TokenList]] = [[], []]
    document = -1
    for sentence in conllu.parse_incr(io.StringIO(text.decode())):
        document += "newdoc id" in sentence.metadata
        parts[document % 2].append(sentence)
    return parts


def ingest_text(sentences: list[conllu.TokenList], folder: Path) -> Path:
    text = "".join(f"{sentence.metadata['text']}\n\n" for sentence in sentences)
    (folder / "ewt.txt").write_text(text, encoding="utf-8")
    compoundry("ingest", folder / "ewt.txt", "--out", folder / "tables")
    return folder / "tables"


def main() -> None:
    bench = Bench.from_environment()
    print("| Documents | Counted as | Gold | Found | Precision | Recall |")
    print("| --- | --- | --: | --: | --: | --: |")
    for name, sentences in zip(["even", "odd"], halves(bench), strict=True):
        with bench.scratch() as scratch:
            tables = ingest_text(sentences, Path(scratch))
            compoundry("discover", tables)
            rows = pq.read_table(tables / "compounds").to_pylist()
        found = Counter({(row["modifier"], row["head"]): row["count"] for row in rows})
        gold = Counter(
            (modifier["lemma"].lower(), head["lemma"].lower())
            for sentence in sentences
            for modifier, head in gold_compounds(sentence)
        )
        types = Counter(set(gold)), Counter(set(found))
        for unit, (wanted, got) in {"occurrences": (gold, found), "distinct pairs": types}.items():
            right = (wanted & got).total()
            print(
                f"| {name} | {unit} | {wanted.total():,} | {got.total():,} | "
                f"{right / got.total():.1%} | {right / wanted.total():.1%} |"
            )


if __name__ == "__main__":
    main()
