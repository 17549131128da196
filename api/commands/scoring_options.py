"""Options shared by the commands that train or score a kernel."""

from typing import Annotated

import typer


def option(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Compounds = Annotated[str, option("--compounds", "FILE", "Modifier, head and label of each.")]
Validation = Annotated[
    str | None, option("--validation", "FILE", "Choose C on these compounds. Needs --test.")
]
Test = Annotated[
    str | None, option("--test", "FILE", "Score these compounds instead of cross-validating.")
]
Contexts = Annotated[
    str | None, option("--contexts", "DIR", "Take the context strings from another corpus.")
]
Kernel = Annotated[
    str,
    typer.Option(
        "--kernel",
        metavar="EXPR",
        help="default (the corpus alone), enriched (with outside resources), or terms joined with "
        "+: coordination, grs, clusters, strings1 to strings123, pairclass and more, with options "
        "as in grs:l2 and clusters:head.",
    ),
]
Labels = Annotated[
    str,
    typer.Option(
        "--labels", metavar="LEVEL", help="coarse, directed or fine, for a list that has all three."
    ),
]
Wordnet = Annotated[
    str | None,
    option("--wordnet", "DIR", "A WordNet database folder, if it is not in a usual place."),
]
Vectors = Annotated[
    str | None,
    option("--vectors", "PATH", "For the term `vectors`: a word2vec file or a spaCy folder."),
]
Encoder = Annotated[
    str | None,
    option("--encoder", "MODEL", "For the encoder terms: an ONNX model's folder or hub name."),
]
Costs = Annotated[
    list[float] | None, option("--cost", "C", "A value of C to try. May be repeated.")
]
Folds = Annotated[int, typer.Option(min=2, help="Folds, unless the list has its own.")]
InnerFolds = Annotated[
    int | None, typer.Option(min=2, help="Folds for choosing C. [default: 10, fewer if large]")
]
Rare = Annotated[
    int, typer.Option(min=0, help="Cross-validation drops labels with at most this many.")
]
