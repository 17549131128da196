"""Which kernels are run, by their expressions, and which are tested against each other."""

from collections.abc import Sequence

LEXICAL = ("coordination", "grs", "clusters")
RELATIONAL = ("strings1", "strings2", "strings3", "strings12", "strings23", "strings123")
PAIRCLASS = "pairclass"
ALL_STRINGS = RELATIONAL[-1]
# Options on a lexical feature set, each tested against the plain JSD linear kernel.
FORMS = {
    "l2": "L2",
    "hellinger": "Hellinger",
    "l1": "L1",
    "rbf": "JSD, RBF",
    "l2:rbf": "L2, RBF",
}
SLOTS = ("modifier", "head")


def aligned(lexical: str) -> str:
    return f"({lexical}+strings1+strings2+strings3):align"


def experiments(recipes: Sequence[str]) -> dict[str, str | None]:
    """Every kernel, with the kernel that it is tested against. `recipes` join the paper's own."""
    grid: dict[str, str | None] = dict.fromkeys(LEXICAL)
    grid |= dict.fromkeys(RELATIONAL, PAIRCLASS)
    grid[PAIRCLASS] = None
    for lexical in LEXICAL:
        grid |= {f"{lexical}+{strings}": lexical for strings in (*RELATIONAL, PAIRCLASS)}
        grid |= {f"{lexical}:{option}": lexical for option in (*FORMS, *SLOTS)}
        grid[aligned(lexical)] = f"{lexical}+{ALL_STRINGS}"
    return grid | {recipe: None for recipe in recipes if recipe not in grid}
