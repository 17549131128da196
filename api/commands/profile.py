from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands.common import Directory, Json, print_json, print_table

if TYPE_CHECKING:
    from compoundry.api.profiles import PairProfile
    from compoundry.classify.profiles import WordProfile


def _counts(counts: dict[str, int]) -> str:
    return " ".join(f"{word}:{count}" for word, count in counts.items()) or "(none)"


def _show_word(found: "WordProfile") -> None:
    print(f"{found.word} ({', '.join(found.lemmas)}): {found.instances:,} relation instances")
    if found.relations:
        print()
        print_table(
            ["relation", "count", "contexts"],
            ((each.relation, each.count, _counts(each.contexts)) for each in found.relations),
        )
    if not found.clusters:
        print("\nNo clusters or neighbours: the noun is too rare, or `cluster` has not been run.")
        return
    print()
    print_table(
        ["cluster", "P(z|w)", "typical nouns"],
        ((z.cluster, f"{z.probability:.3f}", ", ".join(z.nouns)) for z in found.clusters),
    )
    nearest = ", ".join(f"{word} {score:.2f}" for word, score in found.neighbours.items())
    print(f"\nNeighbours: {nearest or '(none)'}")


def _show_pair(found: "PairProfile") -> None:
    print_table(
        ["noun", "coordinated with"],
        [
            (found.modifier, _counts(found.modifier_coordination)),
            (found.head, _counts(found.head_coordination)),
        ],
    )
    print(f"\n{len(found.contexts)} of {found.context_count:,} context strings")
    names = {"M:n": found.modifier.upper(), "H:n": found.head.upper()}
    for text in found.contexts:
        print(" ", *(names.get(token) or token.rsplit(":", 1)[0] for token in text.split(" ")))


def command(
    directory: Directory,
    word: Annotated[str, typer.Argument(help='A noun, or a pair such as "cheese knife".')],
    head: Annotated[str | None, typer.Argument(help="The head, if WORD is a modifier.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many entries to show in each list.")] = 10,
    json: Json = False,
) -> None:
    """Show a noun's relations, clusters and neighbours, or a pair's coordinations and contexts."""
    from compoundry.api.profiles import PairProfile, profile

    found = profile(directory, word, head, top=top)
    if json:
        print_json(asdict(found))
    elif isinstance(found, PairProfile):
        _show_pair(found)
    else:
        _show_word(found)
