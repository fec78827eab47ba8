"""Why each false statement of the two papers fails."""

import math

import numpy as np

from theory.report.figures.chart import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    RED,
    Axis,
    Chart,
    Line,
    Panel,
    Region,
    Remark,
    level,
    nth,
    signed,
)
from theory.report.figures.sources import case, outcome


def theorem4() -> Chart:
    N, y, R, eta = 2000, -1.0, 1 / 3, 0.1
    instance = {"A": 1, "B": 1, "x": 1, "y": y, "W0": 0, "R": R}
    met = case("barboni.theorem4", "fails", N=N, **instance).hypotheses[0]
    run = case("barboni.theorem4.descent", N=N, y=y, R=R, eta=eta).notes
    samples = np.array([1, 10, 100, 1000, 10_000])
    along = [outcome("barboni.theorem4", N=n, **instance).case for n in samples]
    printed = np.array([each.hypotheses[0].lhs for each in along])
    corrected = [each.notes["left_side_with_root_N"] for each in along]
    assert met.lhs is not None
    assert met.rhs is not None
    step, middle = run["step"], run["step"][-1] / 2

    condition = Panel(
        "With many samples, the printed condition is met",
        Axis("number of samples N", log=True),
        Axis("left side of the condition", log=True, including=[0.012, 12]),
        [
            Line("as printed", samples, printed, BLUE, listed=False),
            Line("corrected", samples, corrected, GREY, "dashed", listed=False),
            level("right side", samples, met.rhs, GREEN, listed=False),
            Line("this example", [N], [met.lhs], BLUE, "none", "o", listed=False),
        ],
        [Region("y", 0, met.rhs, GREEN)],
        [
            Remark("with the missing √N", 100, 7, GREY),
            Remark("as printed", 600, 0.65, BLUE),
            Remark("condition\nmet", 6, 0.035, GREEN),
            Remark(f"N = {N}", 750, 0.042, BLUE),
        ],
    )
    sign = Panel(
        "But fitting the data takes a sign flip, which no flow makes",
        Axis("step of gradient descent"),
        Axis("determinant of the flow U₁", including=[1.15 * y]),
        [
            Line("determinant", step, run["determinant"], BLUE, listed=False),
            level("needed", step, y, RED, "dashed", listed=False),
        ],
        [Region("y", -math.inf, 0, GREY)],
        [
            Remark("det U₁ stays positive", 1.1 * middle, 0.27, BLUE),
            Remark("out of reach of every flow", middle, 0.35 * y, GREY),
            Remark(f"the data need {signed(y)}", middle, 0.86 * y, RED),
        ],
    )
    loss = Panel(
        "So the loss stalls, where the theorem promises zero",
        Axis("step of gradient descent"),
        Axis("loss"),
        [
            Line("loss", step, run["loss"], BLUE, listed=False),
            Line("promised", step, run["promised"], RED, "dashed", listed=False),
            level("floor", step, run["floor"], BLACK, listed=False),
        ],
        remarks=[
            Remark("actual loss", 1.3 * middle, 1.4 * run["floor"], BLUE),
            Remark(f"floor: {run['floor']:g}", 1.65 * middle, 0.78 * run["floor"]),
            Remark("promised bound", 1.3 * middle, 0.28 * run["floor"], RED),
        ],
    )
    note = (
        f"A linear flow in one dimension is trained to map x = 1 to y = {signed(y)} from {N} samples, with"
        f" A = B = 1, W₀ = 0, R = 1/3 and step η = {eta}. The condition reads {met.lhs:.3f} ≤ {met.rhs:.3f}."
        " U₁ = exp ∫W is positive, so no step size helps. The bound is (1 − ημ)ᵏ L(W₀), which the proof takes"
        " from Theorem 1. With √(8N) for √8 the condition excludes this example."
    )
    title = "Barboni's Theorem 4 is false as printed: it promises to fit data that no flow can fit"
    return Chart(title, [[condition, sign, loss]], note)


def theorem_a1() -> Chart:
    alpha = 0.5
    found = case("welper.theoremA1", "fails", alpha=alpha)
    m = found.notes["m"]
    series = {reading.name: reading.series for reading in found.conclusions if reading.series}
    width = Axis("width m", log=True)
    rates = Panel(
        "Eq. 27 allows learning rates at which descent is unstable",
        width,
        Axis("learning rate γ", log=True, including=[0.2]),
        [
            Line("h√m/200, which Eq. 27 allows", m, found.notes["learning_rate"], BLUE, marker="o"),
            level("2/‖H‖", m, 2, BLACK),
        ],
        [Region("y", 0, 2, GREEN, "descent is stable")],
    )
    failures = [
        Panel(
            title,
            width,
            Axis(label, log=True),
            [
                Line("actual", m, series[name].lhs, BLUE, marker="o"),
                Line("promised, up to a constant", m, series[name].rhs, RED, "dashed"),
            ],
        )
        for name, title, label in (
            ("the error decays", "At γ = 2/‖H‖ the error never falls", "squared error after n steps"),
            (
                "the H^s norm stays bounded",
                "At γ = h√m/200 one step makes it explode",
                "squared error after 1 step",
            ),
        )
    ]
    note = (
        f"A linear model of width m with H = 1, α = {alpha} and a first error of 1, solved exactly. It meets"
        " every hypothesis. In (b), n = log(m)/(2hᵅ). The widths are huge only because the hidden constants"
        " are set in the theorem's favour, 1/100 in Eq. 27 and 100 in Eq. 31. Any remedy must limit γ."
    )
    return Chart("Welper's Theorem A.1 is false as printed", [[rates, *failures]], note)


def lemma_a2() -> Chart:
    alpha, lines = 0.5, []
    for at, gamma in enumerate((0.1, 0.03, 0.01)):
        found = case("welper.lemmaA2", "fails", alpha=alpha, gamma=gamma)
        lines.append(Line(f"γ = {gamma}", found.notes["m"], found.notes["constant_needed"], **nth(at)))
    fit = found.conclusions[0].exponent
    assert fit
    lines.append(level("any fixed c, such as 1", found.notes["m"], 1, BLACK))
    panel = Panel(
        "At any fixed learning rate γ, its constant grows with the width",
        Axis("width m", log=True),
        Axis("least c for which the lemma holds", log=True),
        lines,
    )
    note = (
        f"One step of a linear model of width m with H = 1 and α = {alpha}, solved exactly. It meets every"
        " hypothesis. The lemma needs one c for all widths, and the lines rise with the slope"
        f" {fit.measured:.3f}. Its proof drops a term of order γ², which the error term γchᵅ cannot absorb as"
        " h falls with the width. The remedy is to add that term."
    )
    return Chart("Welper's Lemma A.2 is false as printed", [[panel]], note)
