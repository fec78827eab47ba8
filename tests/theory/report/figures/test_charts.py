import io
import math
from functools import cache

import matplotlib
import numpy as np
import pytest
from PIL import Image

from theory.report.figures import catalogue
from theory.report.figures.chart import Axis, Chart, Line, Panel, Skipped, scientific
from theory.report.figures.draw import render
from theory.report.figures.panels import scales_of, ticks_of
from theory.report.figures.sources import Store, case

SECTIONS = catalogue.sections(Store())
FROM_CLAIMS = SECTIONS["False statements"] | SECTIONS["Figures that the papers lack"]


@cache
def chart(name):
    return FROM_CLAIMS[name]()


def series(name, at):
    return {line.label: np.array(line.columns[1]) for line in chart(name).rows[0][at].lines}


def simple(x, y, text="text", log=False):
    return Chart(text, [[Panel(text, Axis(text, log), Axis(text, log), [Line(text, x, y)])]], text)


@pytest.mark.parametrize("name", [name for name, subject in FROM_CLAIMS.items() if callable(subject)])
def test_every_point_shows_and_no_text_overlaps(name, clashes):
    for _, panel in chart(name).lettered():
        across, up = scales_of(panel)
        for x, y, *_ in (line.columns for line in panel.lines):
            assert len(x) > 0
            assert all(map(across.shows, x))
            assert all(map(up.shows, y))
    assert not clashes(chart(name))


def test_the_picture_of_theorem_4_shows_what_its_titles_say():
    condition, sign, loss = (series("barboni_theorem4", at) for at in range(3))
    assert condition["this example"][0] == pytest.approx(4 / math.sqrt(2000))
    assert condition["this example"][0] < condition["right side"][0] < condition["corrected"].min()
    assert sign["needed"][0] < 0 < sign["determinant"].min()
    assert loss["loss"] == pytest.approx((sign["determinant"] + 1) ** 2 / 2)
    assert loss["promised"][-1] < 1e-3 < loss["floor"][0] < loss["loss"].min()


def test_the_error_is_under_welpers_bound_while_it_is_above_the_floor():
    measured, guaranteed, floor = series("welper_guaranteed_rate", 0).values()
    above = measured > floor[0]
    assert 5 < above.sum() < len(above)
    assert np.all(measured[above] <= guaranteed[above])


def test_a_counterexample_that_is_none_is_not_drawn():
    with pytest.raises(Skipped, match="a hypothesis is not met"):
        case("barboni.theorem4", "fails", N=10, A=1, B=1, x=1, y=-1, W0=0, R=1 / 3)


def test_the_same_chart_gives_the_same_bytes_whatever_the_users_settings(monkeypatch):
    first = render(simple([1, 2], [3, 4]), "paper", ["png", "pdf", "svg"])
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    monkeypatch.setitem(matplotlib.rcParams, "axes.facecolor", "red")
    assert render(simple([1, 2], [3, 4]), "paper", first) == first
    assert render(simple([1, 2], [3, 5]), "paper", ["png"])["png"] != first["png"]


def test_a_slide_is_16_by_9_on_white():
    picture = Image.open(io.BytesIO(render(simple([1, 2], [3, 4]), "talk", ["png"])["png"]))
    assert picture.size == pytest.approx((1920, 1080), abs=1)
    assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_text_is_never_read_as_markup(clashes):
    text = r"_<script>$\nosuch{$ 5% | " + "x" * 120
    assert b"<script>" not in render(simple([1, 2], [3, 4], text), "paper", ["svg"])["svg"]
    assert not clashes(simple([1, 2], [3, 4], text))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values", [[0, 0], [math.nan, math.inf], [-1e299, 1e299], [5e-324, 1e-300], [1, 1 + 1e-11]]
)
def test_extreme_values_are_laid_out(values, log, clashes):
    assert not clashes(simple(values, values, log=log))


def test_a_tick_stands_at_its_value():
    panel = simple([1e-7, 1e-3], [3e-4, 2e-3], log=True).rows[0][0]
    across, up = scales_of(panel)
    assert (across(1e-5), "10⁻⁵") in ticks_of(panel.x, across)
    assert (pytest.approx(up(5e-4)), "5×10⁻⁴") in ticks_of(panel.y, up)
    assert [scientific(value) for value in (-4.5e-7, 0, 20, 1000)] == ["−4.5×10⁻⁷", "0", "20", "10³"]
