"""Small tables, written without Beam."""

import random
from collections import Counter

import pyarrow as pa

from compoundry.formats.manifest import fingerprint
from compoundry.formats.parquet import write_parquet
from compoundry.formats.workspace import open_workspace

TEXT, COUNT = pa.string(), pa.int64()
COLUMNS = {
    "nouns": {"form": TEXT, "lemma": TEXT, "count": COUNT},
    "grs": {"word": TEXT, "relation": TEXT, "context": TEXT, "count": COUNT},
    "coordination": {"word": TEXT, "context": TEXT, "count": COUNT},
    "clusters": {"word": TEXT, "cluster": pa.int32(), "probability": pa.float32()},
    "contexts": {
        "modifier": TEXT,
        "head": TEXT,
        "tokens": pa.list_(TEXT),
        "document": TEXT,
        "sentence": COUNT,
    },
}


def write_tables(folder, *, contexts=None, **tables):
    """Each table is a list of rows, but `contexts` is {(modifier, head): ["a:n M:n H:n"]}.

    Unless `nouns` is given, every word is its own lemma and has a plural in -s.
    """
    if "nouns" not in tables:
        words = {row[0] for rows in tables.values() for row in rows}
        tables["nouns"] = [(word + ending, word, 10) for word in words for ending in ("", "s")]
    if contexts is not None:
        tables["contexts"] = [
            (*pair, text.split(), "document", number)
            for pair, texts in contexts.items()
            for number, text in enumerate(texts)
        ]
    with open_workspace(folder) as workspace:
        for name, rows in tables.items():
            schema = pa.schema(COLUMNS[name].items())
            records = [dict(zip(schema.names, row, strict=True)) for row in sorted(rows)]
            part = workspace.private("part.parquet")
            write_parquet(part, pa.Table.from_pylist(records, schema), sorted_by=schema.names[0])
            workspace.publish(
                name,
                [part],
                fingerprint=fingerprint(sorted(rows)),
                command="extract",
                rows=len(rows),
                details={"pairs": list(contexts)} if name == "contexts" else {},
            )
    return folder


KINDS = {
    "food": ["cheese", "bread", "meat", "fish", "butter", "cake"],
    "tool": ["knife", "fork", "spoon", "grater", "slicer", "pan"],
    "place": ["kitchen", "garden", "office", "village", "harbour", "cellar"],
    "text": ["book", "article", "poem", "essay", "story", "report"],
}
RELATIONS = {
    "INST": ("food", "tool", "H:n for:i M:n"),
    "IN": ("place", "tool", "H:n in:i the:d M:n"),
    "ABOUT": ("food", "text", "H:n about:i M:n"),
}


def toy_tables():
    """Arguments for `write_tables`, in which words of one kind resemble each other."""
    draw = random.Random(0)
    grs, coordination, clusters = Counter(), [], []
    for number, (kind, words) in enumerate(KINDS.items()):
        for word in words:
            for _ in range(40):
                source = kind if draw.random() < 0.8 else draw.choice(list(KINDS))
                relation = draw.choice(["v:obj:n", "v:subj:n", "j:mod-1:n", "v:prep_in:n"])
                grs[word, relation, f"{source}{draw.randrange(4)}"] += 1
            for other in draw.sample([other for other in words if other != word], 3):
                coordination.append((word, other, 2))
                grs[word, "n:and:n", other] += 2
            clusters += [(word, number, 0.75), (word, draw.randrange(4, 8), 0.25)]
    contexts = {}
    for modifier, head, label in toy_compounds():
        middle = RELATIONS[label][2]
        verbs = draw.sample(["see", "buy", "want", "find"], draw.randrange(4))
        contexts[modifier, head] = [f"{verb}:v a:d {middle}" for verb in verbs]
        if len(verbs) > 1:
            grs[modifier, "n:mod:n", head] += 1
            grs[head, "n:mod-1:n", modifier] += 1
    return {
        "grs": [(*key, count) for key, count in grs.items()],
        "coordination": coordination,
        "clusters": clusters,
        "contexts": contexts,
    }


def toy_compounds():
    return [
        (modifier, head, label)
        for label, (modifiers, heads, _) in RELATIONS.items()
        for modifier in KINDS[modifiers]
        for head in KINDS[heads]
    ]


def write_compounds(path, compounds):
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in compounds))
    return path


def toy_task(folder):
    """All the tables, and a file of 108 compounds with three labels that they can tell apart."""
    tables = write_tables(folder / "tables", **toy_tables())
    return tables, write_compounds(folder / "compounds.txt", toy_compounds())
