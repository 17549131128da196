"""Kernel expressions, such as `clusters+strings123` and `(2*grs:l2+pairclass):rbf`."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches

from compoundry.classify.recipes import recipes
from compoundry.classify.terms import FEATURES, SHORTHANDS, WordFeature
from compoundry.formats.errors import CompoundryError
from compoundry.kernels import MEASURES

SLOTS = ("modifier", "head")
OPTIONS = (*MEASURES, *SLOTS, "rbf", "align")
# What `:rbf` chooses from when it is given no width.
RBF_WIDTHS = (0.25, 0.5, 1.0)
MAX_DEPTH = 20

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|\w+|\S")


class Kernel:
    """A parsed expression. `str` gives text that parses to the same kernel."""

    @property
    def children(self) -> tuple["Kernel", ...]:
        return ()

    def walk(self) -> Iterator["Kernel"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def terms(self) -> list["Term"]:
        return list(dict.fromkeys(node for node in self.walk() if isinstance(node, Term)))

    @property
    def additive(self) -> bool:
        """Whether it is a kernel on modifiers plus a kernel on heads."""
        linear = not any(isinstance(node, Rbf) for node in self.walk())
        return linear and all(term.lexical for term in self.terms)

    def summands(self, weight: float = 1.0) -> list[tuple[float, "Kernel"]]:
        """The kernel as a weighted sum of things that are not sums."""
        return [(weight, self)]


@dataclass(frozen=True)
class Term(Kernel):
    name: str
    measure: str
    part: str = "both"

    @property
    def lexical(self) -> bool:
        return isinstance(FEATURES[self.name], WordFeature)

    def __str__(self) -> str:
        usual = (FEATURES[self.name].measure, "both")
        return ":".join([self.name, *(o for o in (self.measure, self.part) if o not in usual)])


@dataclass(frozen=True)
class Sum(Kernel):
    """A weighted mean. Without weights, they are to be learnt by alignment with the labels."""

    parts: tuple[Kernel, ...]
    weights: tuple[float, ...] | None

    @property
    def children(self) -> tuple[Kernel, ...]:
        return self.parts

    def summands(self, weight: float = 1.0) -> list[tuple[float, Kernel]]:
        if self.weights is None:
            raise ValueError(f"The weights of {self} have not been learnt.")
        return [
            summand
            for share, part in zip(self.weights, self.parts, strict=True)
            if share
            for summand in part.summands(weight * share / sum(self.weights))
        ]

    def __str__(self) -> str:
        if self.weights is None:
            return f"({Sum(self.parts, (1.0,) * len(self.parts))}):align"
        return "+".join(
            ("" if weight == 1 else f"{_number(weight)}*") + _operand(part)
            for weight, part in zip(self.weights, self.parts, strict=True)
        )


@dataclass(frozen=True)
class Rbf(Kernel):
    """exp(-width * (2 - 2k)). Without a width, it is to be chosen with the labels."""

    inner: Kernel
    width: float | None

    @property
    def children(self) -> tuple[Kernel, ...]:
        return (self.inner,)

    def __str__(self) -> str:
        return f"{_operand(self.inner)}:rbf" + (f"={_number(self.width)}" if self.width else "")


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _operand(kernel: Kernel) -> str:
    return f"({kernel})" if isinstance(kernel, Sum) and kernel.weights else str(kernel)


def width_choices(kernel: Kernel, widths: tuple[float, ...] = RBF_WIDTHS) -> list[Kernel]:
    """The kernel with each of `widths` in all its open places."""

    def fill(node: Kernel, width: float) -> Kernel:
        if isinstance(node, Rbf):
            return Rbf(fill(node.inner, width), node.width or width)
        if isinstance(node, Sum):
            return replace(node, parts=tuple(fill(part, width) for part in node.parts))
        return node

    return list(dict.fromkeys(fill(kernel, width) for width in widths))


def parse_kernel(text: str, *, extras: Collection[str] = ()) -> Kernel:
    """`extras` are the optional resources that a recipe may use."""
    parser = _Parser(text, recipes(extras))
    kernel = parser.sum()
    if parser.tokens:
        raise parser.error(f"'{parser.tokens[0]}' is out of place. Join terms with '+'.")
    return kernel


class _Parser:
    """sum = [number "*"] operand {"+" ...};  operand = (name | "(" sum ")") {":" option}"""

    def __init__(self, text: str, named: dict[str, str]) -> None:
        self.text = text
        self.recipes = named
        self.tokens = _TOKEN.findall(text.lower())

    def error(self, problem: str) -> CompoundryError:
        return CompoundryError(f"Cannot use the kernel '{self.text}': {problem}")

    def accept(self, token: str) -> bool:
        found = self.tokens[:1] == [token]
        if found:
            del self.tokens[0]
        return found

    def number(self) -> float | None:
        if not self.tokens or not re.fullmatch(_NUMBER, self.tokens[0]):
            return None
        if not math.isfinite(value := float(self.tokens.pop(0))):
            raise self.error("a number in it is too large.")
        return value

    def word(self, kind: str, known: list[str]) -> str:
        word = self.tokens.pop(0) if self.tokens else ""
        if word in known:
            return word
        problem = f"there is no {kind} '{word}'." if word.isidentifier() else "it is incomplete."
        guesses = "".join(f" Did you mean {guess}?" for guess in get_close_matches(word, known, 1))
        raise self.error(f"{problem}{guesses} The {kind}s are {', '.join(known)}.")

    def sum(self, depth: int = 0) -> Kernel:
        if depth > MAX_DEPTH:
            raise self.error("its brackets are nested too deeply.")
        parts: list[Kernel] = []
        weights = []
        while not parts or self.accept("+"):
            weight = self.number()
            if weight is not None and not self.accept("*"):
                raise self.error("write a weight before its term, as in 2*grs+strings123.")
            weights.append(1.0 if weight is None else weight)
            parts.append(self.operand(depth))
        if not any(weights):
            raise self.error("its weights are all 0.")
        return parts[0] if len(parts) == 1 else Sum(tuple(parts), tuple(weights))

    def operand(self, depth: int) -> Kernel:
        if self.accept("("):
            kernel = self.sum(depth + 1)
            if not self.accept(")"):
                raise self.error("a ')' or a '+' is missing.")
        else:
            name = self.word("term", [*self.recipes, *FEATURES, *SHORTHANDS])
            meaning = self.recipes.get(name) or SHORTHANDS.get(name)
            kernel = parse_kernel(meaning) if meaning else Term(name, FEATURES[name].measure)
        given: list[str] = []
        while self.accept(":"):
            given.append(self.word("option", list(OPTIONS)))
            for rivals in (MEASURES, SLOTS):
                if len(clash := [option for option in given if option in rivals]) > 1:
                    raise self.error(f"choose one of :{clash[0]} and :{clash[1]}.")
            kernel = self.with_option(kernel, given[-1])
        return kernel

    def with_option(self, kernel: Kernel, option: str) -> Kernel:
        if option == "rbf":
            if not self.accept("="):
                return Rbf(kernel, None)
            if not (width := self.number()):
                raise self.error("the width must be a number above 0, as in grs:rbf=0.5.")
            return Rbf(kernel, width)
        if option == "align":
            if not isinstance(kernel, Sum):
                raise self.error(":align weights a sum, as in (grs+strings123):align.")
            return Sum(kernel.parts, None)
        if isinstance(kernel, Sum):
            return replace(kernel, parts=tuple(self.with_option(p, option) for p in kernel.parts))
        if isinstance(kernel, Rbf):
            return replace(kernel, inner=self.with_option(kernel.inner, option))
        assert isinstance(kernel, Term)
        if option in SLOTS:
            if not kernel.lexical:
                raise self.error(f"{kernel.name} describes the whole pair, so has no :{option}.")
            return replace(kernel, part=option)
        if FEATURES[kernel.name].signed and option != "l2":
            raise self.error(f"{kernel.name} is not a distribution, so has no :{option}.")
        return replace(kernel, measure=option)
