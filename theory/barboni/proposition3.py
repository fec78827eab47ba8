"""Proposition 3: the flow is well defined for a control that is only square integrable in time."""

import itertools
import math
from typing import Any

import numpy as np
import scipy

from sims.flows import KernelControl, TimeGrid, solve
from sims.support.arrays import Floats
from theory import Conclusions, Mutant, Real, at_most, claim, equal
from theory.barboni.flow_instances import FLOWS, build, lengths

_TOLERANCE = 1e-9


def runge_kutta(v: KernelControl, z: Floats, tolerance: float) -> Floats:
    """z_1 by an explicit adaptive method, started again at each jump of a piecewise-constant control."""
    for piece, (begin, end) in zip(v.grid.pieces, itertools.pairwise(v.grid.breaks), strict=True):
        run = scipy.integrate.solve_ivp(
            lambda _, flat, centres, a: (v.kernel.gram(flat.reshape(-1, v.q), centres) @ a).ravel(),
            (begin, end),
            z.ravel(),
            "DOP853",
            args=(v.centres[piece.start], v.coefficients[piece.start]),
            rtol=1e-13,
            atol=tolerance,
        )
        z = run.y[:, -1].reshape(z.shape)
    return z


@claim(
    "barboni.proposition3",
    place="Proposition 3, Eq. 21",
    evaluations=40,
    mutants=[
        Mutant(
            "L¹ norm of the control", {"kappa * v.norm()": "kappa * v.grid.weights @ v.pointwise_norms()"}
        ),
        Mutant("κ / 2", {"kernel.kappa": "kernel.kappa / 2"}),
        Mutant("the burst is missed", {"runge_kutta(v, found": "runge_kutta(steady, found"}),
    ],
    slips=[
        "The bound on the field in the proof is written with <. It is ≤, with equality at v = 0.",
        "The proof checks only a bound on the field, which gives existence. Uniqueness also needs the bound "
        "on Dv, which Assumption 1 provides.",
    ],
    burst=Real(1e-8, 0.4, log=True),
    **FLOWS,
)
def proposition3(burst: float, **flow: Any) -> Conclusions:
    r"""A control in $L^2$ has one flow, and it lies in $H^1$.

    Under Assumption 1, $z_t = Ax + \int_0^t v_s(z_s)\,ds$ has a unique absolutely continuous solution, and
    the proof gives $\|\dot z\|_{L^2} \le \kappa\|v\|_{L^2}$.

    The control jumps at $t = 1/2$ by a field of height $b^{-1/2}$ that lasts for a time $b$ (`burst`), so
    that it stays bounded in $L^2$ and in no better space. Uniqueness cannot be computed: the test is that
    collocation and an explicit Runge-Kutta method reach the same point.
    """
    instance = build(**flow)
    kernel, grid = instance.kernel, TimeGrid((0, 0.5, 0.5 + burst, 1))
    steady = KernelControl(kernel, instance.v.centres[0], instance.v.coefficients[0], grid)
    jump = instance.field("bump", flow["size"] / math.sqrt(burst))
    during = (grid.nodes > 0.5) & (grid.nodes < 0.5 + burst)
    v = steady + KernelControl(kernel, jump.centres[0], during[:, None, None] * jump.coefficients[0], grid)

    found = solve(instance.problem, v, _TOLERANCE)
    velocities = found.control.field(slice(None))(found.z.inside)
    speed = np.sqrt(found.control.grid.weights @ lengths(velocities) ** 2)
    error = kernel.bounds.first * v.norm() * found.error.state
    rough, fine = (runge_kutta(v, found.z.start, tolerance) for tolerance in (_TOLERANCE, _TOLERANCE / 1000))
    disagreement = found.error.state + np.abs(rough - fine).max() + _TOLERANCE
    return (
        at_most(speed, kernel.kappa * v.norm(), error=error, name="square-integrable velocity"),
        equal(found.z.end, fine, error=disagreement, name="one solution"),
    )
