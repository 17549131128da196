import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compoundry.classify.reporting.charts import Axis, Point, scatter_plot
from compoundry.classify.reporting.page import Cell, table

HOSTILE = '"><script>'


@given(st.lists(st.floats(-1e6, 1e6), max_size=5))
def test_an_axis_holds_its_values(values):
    axis = Axis.covering(values, 10, 110)
    assert 2 <= len(axis.ticks) <= 10
    assert all(10 <= axis.at(value) <= 110 for value in values)


def test_ticks_are_round():
    assert Axis.covering([41.3, 66.2], 0, 1).ticks == pytest.approx([40, 45, 50, 55, 60, 65, 70])


def test_users_text_stays_text():
    shown = table([[HOSTILE, ""]], [[HOSTILE], [HOSTILE, Cell(HOSTILE, hint=HOSTILE)]])
    shown += scatter_plot([Point(1, 2, HOSTILE)], x_title=HOSTILE, y_title="")
    assert "<script>" not in shown
    assert shown.count("&#34;&gt;&lt;script&gt;") == 8


def test_a_scatter_plot_leaves_out_missing_values():
    points = [Point(1, 2, "seen"), Point(math.nan, 1, "unseen")]
    assert scatter_plot(points, x_title="", y_title="", diagonal=True).count("<circle") == 1
