"""The explicit Runge–Kutta methods that integrate the MNIST flow."""

from typing import NamedTuple


class Tableau(NamedTuple):
    """Butcher's coefficients: k_i = v(t + c_i h, z + h Σ_j a_ij k_j), and a step adds h Σ_i b_i k_i to z."""

    a: tuple[tuple[float, ...], ...]
    b: tuple[float, ...]
    c: tuple[float, ...]


TABLEAUX = {
    "euler": Tableau(a=((),), b=(1,), c=(0,)),
    "midpoint": Tableau(a=((), (1 / 2,)), b=(0, 1), c=(0, 1 / 2)),
    # The 3/8 rule, which is what torchdiffeq, and so the paper, calls RK4.
    "rk4": Tableau(
        a=((), (1 / 3,), (-1 / 3, 1), (1, -1, 1)), b=(1 / 8, 3 / 8, 3 / 8, 1 / 8), c=(0, 1 / 3, 2 / 3, 1)
    ),
}
