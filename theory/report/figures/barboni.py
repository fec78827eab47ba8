"""The figures that Barboni's paper lacks, from the notes of its claims."""

import numpy as np

from theory.barboni import reach
from theory.report.figures.chart import BLUE, RED, Axis, Chart, Line, Panel, level, nth, scientific, slope
from theory.report.figures.sources import case


def guaranteed_rate() -> Chart:
    N, delta, room = 3, 0.1, 1.01
    instance = {"family": "scaled", "N": N, "d": 1, "nu": 2.5, "delta": delta, "kappa_R": 1 / 3, "room": room}
    short, long = (case(f"barboni.theorem2{part}", seed=0, **instance).notes for part in ("", ".long_step"))
    steps = Axis("step of gradient descent")
    panels = [
        Panel(
            f"{title}, η = {scientific(run['eta'])}",
            steps,
            Axis("loss", log=True),
            [
                Line("measured", run["step"], run["loss"], BLUE),
                Line("guaranteed", run["step"], run["guaranteed"], RED, "dashed"),
            ],
        )
        for title, run in (("The proof's step", short), ("The longer step 1/M", long))
    ]
    lines = [
        Line("measured", long["step"], long["distance"], BLUE),
        level("guaranteed", long["step"], long["radius"], RED, "dashed"),
    ]
    panels.append(
        Panel("With that step, the control stays within R", steps, Axis("distance from the start"), lines)
    )
    note = (
        f"RKHS-NODE with the exact Matérn kernel of ν = 2.5, on {N} inputs at least {delta} apart, with"
        f" R = 1/3κ and matrices scaled to {room} times the least whole size that meets Eq. 15. The guarantee"
        " is (1 − ημ)ᵏ L(v⁰). Theorem 2 and Eq. 15 are reconstructed from the appendix."
    )
    return Chart("Barboni, Theorem 2: the loss against the guaranteed rate", [panels], note)


def lifting() -> Chart:
    sizes = {
        "lifting dimension q": case("barboni.theorem2.reach.lifting").notes,
        "scale α": case("barboni.theorem2.reach.scale").notes,
        "random features": case("barboni.theorem2.reach.features", seed=0).notes,
    }
    rows = [
        [
            Panel(
                f"{name[0].upper()}{name[1:]}, {symbol} = {notes[fixed]}",
                Axis(label, True, notes[along] if along == "N" else ()),
                Axis(name.removeprefix("lifting "), log=True, including=[1]),
                [
                    Line("required by Eq. 15", notes[along], notes[f"asked_by_{along}"], RED, "dashed", "s"),
                    Line(
                        "sufficient in a run", notes[along], notes[f"observed_by_{along}"], BLUE, marker="o"
                    ),
                ],
            )
            for name, notes in sizes.items()
        ]
        for along, label, symbol, fixed in (
            ("N", "samples N", "δ", "fixed_delta"),
            ("delta", "separation δ", "N", "fixed_N"),
        )
    ]
    note = (
        "N inputs lie δ apart on a line, with targets ±1 in turn; the kernel is Matérn with"
        f" ν = {reach.KERNEL.nu}. A size suffices if {reach.STEPS} steps of descent divide the loss by"
        f" {1 / reach.REDUCTION:g}, so a longer run may need less. Runs try powers of 4 for q and of √2 for"
        " α. Runs with features go on while they make progress, and their counts are medians over"
        f" {reach.DRAWS} draws."
    )
    return Chart("Barboni, Theorem 2: the sizes that it requires, and those that suffice", rows, note)


def random_features() -> Chart:
    q, diameter, lines = 2, 2.5, []
    for at, (name, nu) in enumerate({"Gaussian": "inf", "Matérn, ν = 4.5": 4.5}.items()):
        notes = case("barboni.proposition5.uniform", nu=nu, q=q, diameter=diameter, seed=0).notes
        mean, deviation = np.array(notes["error"]), np.array(notes["error_deviation"])
        lines.append(Line(name, notes["r"], mean, spread=(mean - deviation, mean + deviation), **nth(at)))
    lines.append(slope("the claimed slope, 1/√r", notes["r"], 2 * mean[0], -0.5))
    panel = Panel(
        "The largest error over a ball falls like 1/√r",
        Axis("random features r", True, notes["r"][::2]),
        Axis("largest error of the kernel", log=True),
        lines,
    )
    note = (
        f"Pairs of points up to {diameter} apart in dimension {q}, on a grid. Markers are means over 48 draws"
        " of the features, and bars ± one standard deviation. The height of the dashed line is arbitrary."
    )
    return Chart("Barboni, Proposition 5: random Fourier features", [[panel]], note)
