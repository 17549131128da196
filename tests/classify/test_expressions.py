import pytest
from hypothesis import given
from hypothesis import strategies as st

from compoundry.classify.expressions import Rbf, Term, parse_kernel, width_choices
from compoundry.formats.errors import CompoundryError


def shares(text):
    return {str(part): weight for weight, part in parse_kernel(text).summands()}


def test_a_sum_is_the_mean_of_its_terms():
    expected = {"clusters": 1 / 2, "strings1": 1 / 6, "strings2": 1 / 6, "strings3": 1 / 6}
    assert shares("clusters+strings123") == pytest.approx(expected)
    assert shares(" 3 * GRS + 0*clusters + pairclass") == {"grs": 0.75, "pairclass": 0.25}


def test_options_combine_and_reach_into_brackets():
    assert parse_kernel("grs:l2:head:rbf=2") == Rbf(Term("grs", "l2", "head"), 2)
    assert parse_kernel("grs:rbf:head") == parse_kernel("grs:head:rbf")
    assert parse_kernel("(grs+clusters):l1") == parse_kernel("grs:l1+clusters:l1")


def test_only_linear_lexical_kernels_are_additive():
    additive = [
        parse_kernel(text).additive for text in ("grs+clusters:head", "grs:rbf", "pairclass")
    ]
    assert additive == [True, False, False]


def test_only_open_widths_are_chosen():
    choices = width_choices(parse_kernel("grs:rbf+clusters:rbf=3"), (1, 2))
    assert list(map(str, choices)) == ["grs:rbf=1+clusters:rbf=3", "grs:rbf=2+clusters:rbf=3"]
    assert width_choices(parse_kernel("grs")) == [parse_kernel("grs")]


expressions = st.recursive(
    st.sampled_from(["grs", "clusters:head", "coordination:l2", "strings23", "default"]),
    lambda inner: st.builds(
        "({}*{}+{}){}".format,
        st.floats(1e-9, 1e20),
        inner,
        inner,
        st.sampled_from(["", ":rbf", ":rbf=0.1", ":align", ":align:rbf"]),
    ),
    max_leaves=6,
)


@given(expressions)
def test_a_printed_kernel_parses_to_itself(text):
    kernel = parse_kernel(text)
    assert parse_kernel(str(kernel)) == kernel


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cluster", "no term 'cluster'. Did you mean clusters?"),
        ("strings4", "no term 'strings4'"),
        ("grs:cosine", "no option 'cosine'. The options are jsd, l2"),
        ("", "incomplete"),
        ("grs+", "incomplete"),
        ("grs,clusters", "Join terms with '+'"),
        ("(grs", "')'"),
        ("2grs", "as in 2*grs"),
        ("0*grs", "all 0"),
        ("1e999*grs", "too large"),
        ("grs:head:modifier", "choose one of :head and :modifier"),
        ("grs:l1:l2", "choose one"),
        ("strings2:head", "whole pair"),
        ("embeddings:jsd", "not a distribution"),
        ("grs:align", "weights a sum"),
        ("grs:rbf=0", "above 0"),
        ("(" * 2000, "too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_say_what_is_wrong(text, message):
    with pytest.raises(CompoundryError) as raised:
        parse_kernel(text)
    assert message in str(raised.value)
