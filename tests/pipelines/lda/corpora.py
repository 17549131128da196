"""Small `grs` tables with known themes."""

import random
from collections import Counter

import pyarrow as pa

from compoundry.formats.manifest import fingerprint
from compoundry.formats.parquet import write_parquet
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.lda.bags import Bags

THEMES = ["animal", "food", "tool"]
GRS = pa.schema(
    {"word": pa.string(), "relation": pa.string(), "context": pa.string(), "count": pa.int64()}
)


def themed_rows(nouns=12):
    """Nouns such as `food3`, whose contexts are mostly their own theme's."""
    draw = random.Random(0)
    counts = Counter()
    for theme in THEMES:
        for number in range(nouns):
            for _ in range(20 + 7 * number):
                context = f"{theme}{draw.randrange(8)}"
                if draw.random() < 0.05:
                    context = f"rare{draw.randrange(1000)}"
                counts[f"{theme}{number}", draw.choice(["v:obj:n", "v:subj:n"]), context] += 1
    return sorted((*key, count) for key, count in counts.items())


def write_grs(folder, rows, files=1):
    """Deal the words into files."""
    words = sorted({row[0] for row in rows})
    with open_workspace(folder) as workspace:
        parts = [workspace.private(f"{number}.parquet") for number in range(files)]
        for number, part in enumerate(parts):
            mine = [row for row in sorted(rows) if row[0] in words[number::files]]
            records = [dict(zip(GRS.names, row, strict=True)) for row in mine]
            write_parquet(part, pa.Table.from_pylist(records, GRS), sorted_by="word")
        return workspace.publish(
            "grs", parts, fingerprint=fingerprint(rows, files), command="extract", rows=len(rows)
        )


def bags_of(rows):
    """From (word, relation, context, count), with a word's rows adjacent."""
    records = [{"word": w, "feature": f"{r} {c}", "count": n} for w, r, c, n in rows]
    return Bags.from_table(pa.Table.from_pylist(records))
