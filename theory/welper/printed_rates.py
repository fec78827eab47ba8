"""The numbers printed in Table 2 of Welper's paper, to three digits. Table 1 repeats the rates of depth 5."""

from typing import NamedTuple

from sims.experiments.rates.problem import Cell


class Printed(NamedTuple):
    test_loss: float
    dof_rate: float
    n_rate: float


SPACING = {"m": 8, "N": 50}
"""From one row or column to the next. We infer that the first rates start from m = 32 and N = 50."""

# Each row is m, then the test loss (times 1e4), the dof rate and the N rate for N = 100, 150, 200 and 250.
_PANELS = {
    (2, "mse"): """
        40     4.3   2.5  2.38  2.12    0.719    1.3  0.659  0.955    0.832   1.34  0.169  0.524
        48     3.3  2.56  2.03  1.65     1.45 -0.119  0.883   1.36     1.08  0.631  0.805  0.917
        56    2.79   1.9  1.71  1.63      1.1   1.92    1.1 0.0938      1.6  0.943  0.367  0.222
        64    2.52  1.97  1.53  1.51    0.768 -0.273  0.859   0.58     1.22  0.601  0.893 0.0546
    """,
    (5, "mse"): """
        40    2.68  1.55  1.25  1.02    0.331   1.33   1.33   1.19      1.9   1.36  0.743  0.896
        48     2.3  1.46  1.11 0.844    0.833  0.328  0.628   1.06     1.86   1.13  0.933   1.25
        56    1.94  1.26 0.919 0.789     1.13  0.969   1.25  0.434      2.2   1.07   1.08  0.684
        64    2.22 0.955 0.808 0.649    -1.03   2.05  0.967   1.47     1.56   2.08  0.582  0.985
    """,
    (2, "kernel"): """
        40    3.17  2.23  2.08   1.9     1.29   1.43   1.47  0.677     1.26  0.871  0.246  0.388
        48    2.75  2.27  1.87  1.62    0.784  -0.11  0.563  0.898      1.2  0.469  0.672  0.662
        56    2.71  1.99  1.69   1.5    0.103  0.858  0.658  0.474     1.16  0.756  0.565  0.536
        64    2.33  1.73  1.43  1.36     1.12   1.05   1.26  0.756     1.49  0.732  0.664  0.232
    """,
    (5, "kernel"): """
        40     1.9   1.3  1.03 0.929     1.08  0.676  0.748   1.07     1.65  0.939  0.797  0.482
        48    1.83  1.18 0.956 0.767    0.229  0.517  0.433   1.05     1.23   1.07  0.744  0.987
        56    1.41 0.901 0.729 0.647     1.69   1.77   1.75   1.11     2.02    1.1  0.734  0.539
        64    1.51 0.927 0.647 0.552    -0.54 -0.218  0.898   1.19     1.71   1.21   1.25  0.713
    """,
}

TABLE_2 = {
    (3, depth, loss_kind, int(m), N): Printed(float(f"{row[j]}e-4"), float(row[4 + j]), float(row[8 + j]))
    for (depth, loss_kind), panel in _PANELS.items()
    for m, *row in map(str.split, panel.strip().splitlines())
    for j, N in enumerate((100, 150, 200, 250))
}
"""By (dim, depth, loss_kind, m, N)."""


def printed(cell: Cell) -> Printed | None:
    """What the paper prints for a network and sample count, if anything."""
    return TABLE_2.get((cell.dim, cell.depth, cell.loss_kind, cell.m, cell.N))
