"""The figures that Welper's paper lacks, from the notes of its claims."""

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
    level,
    nth,
    scientific,
    signed,
    slope,
)
from theory.report.figures.sources import case
from theory.welper.eq11 import RESOLVED

_ACTIVATIONS = {
    "relu": "ReLU",
    "quintic": "quintic",
    "gelu": "GELU",
    "silu": "SiLU",
    "tanh": "tanh",
    "erf": "erf",
}


def guaranteed_rate() -> Chart:
    d, s, beta = 3, 0.4, 1.5
    found = case("welper.theoremA1.floor", d=d, s=s, beta=beta)
    step, notes = found.notes["step"], found.notes
    panel = Panel(
        "Above its floor, the error stays under the bound",
        Axis("step of gradient descent", log=True),
        Axis("squared error", log=True),
        [
            Line("measured", step, notes["loss"], BLUE),
            Line("guaranteed above the floor", step, notes["guaranteed"], RED, "dashed"),
            level("floor of Eq. 31", step, notes["floor"], BLACK),
        ],
        [Region("y", 0, notes["floor"], GREY, "nothing is promised")],
    )
    note = (
        f"A linear model on the sphere in dimension {d} with a rough target, solved exactly: s = {s},"
        f" β = {beta}, γ = 1/‖H‖ and hᵅ + Δ = {scientific(found.params['b'][0])}. The constants are those of"
        " our corrected theorem."
    )
    return Chart("Welper, Theorem A.1: the error against the guaranteed rate", [[panel]], note)


def heat_kernel() -> Chart:
    d, s, lines = 3, 0.5, []
    for at, t in enumerate((0.01, 0.001, 0.0001)):
        notes = case("welper.eq16", d=d, t=t).notes
        label = f"t = {t:g}, L = {notes['L']}"
        lines.append(Line(label, notes["degree"], notes["eigenvalue"], nth(at)["colour"]))
    lines.append(level("1/e", notes["degree"], math.exp(-1)))
    panels = [
        Panel(
            f"Eigenvalues stay above 1/e up to degree L, d = {d}", Axis("degree"), Axis("eigenvalue"), lines
        )
    ]

    notes = case("welper.lemmaD1.sharp", s=s).notes
    for at in (notes["d"].index(d), -1):
        t, norm = notes["t"], notes["squared_norm"][at]
        printed, sharp = notes["printed_exponent"][at], notes["sharp_exponent"][at]
        lines = [
            Line("exact series", t, norm, BLUE, "none", "o"),
            slope(f"printed exponent, {signed(printed)}", t, norm[0], printed, RED),
            slope(f"sharp exponent, {signed(sharp)}", t, norm[0], sharp, GREEN, "solid"),
        ]
        title = f"The norm grows more slowly than Lemma D.1 allows, d = {notes['d'][at]}"
        panels.append(Panel(title, Axis("time t", log=True), Axis("squared Hˢ norm", log=True), lines))
    note = (
        f"The sphere lies in d dimensions, and s = {s}. Eigenvalues are integrals of the kernel's values. The"
        " printed exponent is −s − d + 3/2 and the sharp one −s − (d − 1)/2: they agree only on the circle,"
        " and the lemma holds either way. Both lines start from the norm at the largest t."
    )
    return Chart("Welper, Eq. 16 and Lemma D.1: the heat kernel's spectrum and norm", [panels], note)


def ntk_spectra() -> Chart:
    depth, d = 2, 3
    notes, panels = case("welper.eq11.spectra", depth=depth, d=d).notes, []
    for parity, part in (("Even", slice(2, None, 2)), ("Odd", slice(1, None, 2))):
        degree, lines, vanishing = np.array(notes["degree"][part]), [], []
        for at, (key, name) in enumerate(_ACTIVATIONS.items()):
            values = np.array(notes[key][part])
            if (shown := values > RESOLVED).any():
                lines.append(Line(name, degree[shown], values[shown], **nth(at)))
            else:
                vanishing.append(name)
        tail = degree[degree >= 10]
        lines.append(slope(f"slope −{d}, for β = d/2", tail, 1e-3 * (10 / tail[0]) ** d, -d))
        title = f"{parity} degrees" + f": zero for {' and '.join(vanishing)}" * bool(vanishing)
        across = Axis("degree", True, (1, 2, 5, 10, 20, 40), including=[1, notes["degree"][-1]])
        panels.append(Panel(title, across, Axis("eigenvalue", True, including=[RESOLVED, 1]), lines))
    note = (
        f"The trained layer's NTK at infinite width, with {depth} hidden layers and no biases, on the sphere"
        f" in dimension d = {d}. Coercivity (Eq. 11) needs all eigenvalues above a straight line of slope"
        " −2β. The quintic is 3x₊⁵/(1 + x²)². Degree 0 is left out, and so are values under the numerical"
        f" error of {scientific(RESOLVED)}."
    )
    return Chart("Welper, Eq. 11: the spectrum of the NTK by activation", [panels], note)


def monte_carlo() -> Chart:
    d, t = 3, 0.2
    notes = case("welper.eq15", time=t, d=d, seed=0).notes
    draws, mean, deviation = (np.array(notes[name]) for name in ("draws", "mean", "deviation"))
    across = Axis("points for each centre, Nₖ", log=True)
    values = [
        Line("Monte Carlo", draws, mean, BLUE, marker="o", spread=(mean - deviation, mean + deviation)),
        level("exact, from harmonics", draws, notes["exact"], RED, "dashed"),
    ]
    noise = [
        Line("measured", draws, deviation / notes["exact"], BLUE, marker="o"),
        slope("slope −1/2", draws, 2 * deviation[0] / notes["exact"], -0.5),
    ]
    panels = [
        Panel("The estimate tends to the exact loss", across, Axis("kernel loss"), values),
        Panel("Its noise falls like 1/√Nₖ", across, Axis("standard deviation ÷ exact loss", log=True), noise),
    ]
    note = (
        f"One random GELU network with two layers of width 8, 4 centres on the sphere in dimension {d}, and"
        f" the heat kernel at t = {t}. Points are means of 16 estimates, and bars ± one standard deviation."
        " The height of the sloped line is arbitrary. The paper's experiment has Nₖ = 10."
    )
    return Chart("Welper, Eq. 15: the Monte Carlo kernel loss against the exact one", [panels], note)
