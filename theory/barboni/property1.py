"""Property 1: the gradient of the loss, through the adjoint equation."""

from typing import Any

import numpy as np

from sims.flows import Control, Solution
from sims.flows.collocation import Field, integrate
from sims.flows.solver import SAFETY
from sims.support.arrays import Floats
from theory import Array, Conclusions, Mutant, Real, claim, equal
from theory.barboni.flow_instances import FLOWS, build

_STEP = 1e-3


def slope_of_loss(flow: Solution, h: Control) -> tuple[float, float]:
    """The derivative of the loss along h and its error, from central differences at two steps."""
    losses, rounding = [], 0.0
    for step in (_STEP, -_STEP, 2 * _STEP, -2 * _STEP):
        moved = Solution.on_grid(flow.problem, flow.control + step * h, flow.z.inside)
        losses.append(moved.loss / step)
        rounding += moved.loss_rounding / abs(step)
    near, far = (losses[0] + losses[1]) / 2, (losses[2] + losses[3]) / 2
    return (4 * near - far) / 3, abs(near - far) + rounding


def slope_by_adjoint(flow: Solution, h: Control) -> float:
    """The inner product of h with -sum_i K(., z_i) p_i, from an adjoint equation written out here."""
    v, z, q = flow.control, flow.z.inside, flow.problem.q

    def adjoint_field(piece: slice) -> Field:
        pull = v.pullback(piece, z[piece])
        Dv = np.stack([pull(np.broadcast_to(e, z[piece].shape)) for e in np.eye(q)], axis=-2)
        return lambda p: (Dv.mT @ p[..., None])[..., 0]

    p1 = -flow.residuals @ flow.problem.B / flow.problem.N
    p = integrate(v.grid, adjoint_field, p1, backward=True).inside
    return h.inner(v.representer(z, -p))


@claim(
    "barboni.property1",
    place="Property 1, Eq. 11",
    source="reconstructed",
    uses=["barboni.proposition3", "barboni.property1.adjoint.corrected"],
    evaluations=120,
    mutants=[
        Mutant("no 1/N", {"found.gradient.inner(h)": "found.problem.N * found.gradient.inner(h)"}),
        Mutant("the opposite sign", {"found.gradient.inner(h)": "-found.gradient.inner(h)"}),
    ],
    slips=["In the Lagrangian the residual lacks its square, and the last integral ends at t instead of 1."],
    **FLOWS,
)
def property1(**flow: Any) -> Conclusions:
    r"""The gradient of the loss is $\nabla L(v)_t = -\sum_i K(\cdot, z^i_t)\,p^i_t$.

    Here $\dot p^i = -Dv_t(z^i)^\top p^i$ and $p^i_1 = -B^\top(Bz^i_1 - y^i)/N$. Its inner product with a
    random direction is compared with finite differences of the loss.
    """
    instance = build(**flow)
    found, h = instance.solve(), instance.field("random", 1.0)
    slope, error = slope_of_loss(found, h)
    return equal(found.gradient.inner(h), slope, error=error)


@claim(
    "barboni.property1.adjoint",
    place="Proof of Property 1",
    expected="refuted",
    grade="misprint",
    why="The adjoint equation lacks a transpose: it should have Dv(z)ᵀ, as the proof of Lemma 2 does. "
    "The two agree when q = 1.",
    evaluations=300,
    c=Real(-1, 1),
    y=Array(2, -1, 1),
    e=Array(2, -1, 1),
)
def adjoint(c: float, y: Floats, e: Floats) -> Conclusions:
    r"""The solution of $\dot p = -Dv_t(z)\,p$ gives the gradient of the loss.

    Take $q = 2$, $A = B = \mathrm{Id}$, one sample $(0, y)$ and the unit Gaussian kernel. The shear
    $v(z) = Mze^{-\|z\|^2/2}$, with $M_{12} = c$ as its only entry, leaves 0 in place. Adding
    $\epsilon k(\cdot, 0)e$ moves $z_1$ by $\epsilon(\mathrm{Id} + M/2)e$ to first order, which gives the
    slope of the loss. The printed adjoint is $p_t = (\mathrm{Id} + (1 - t)M)y$.
    """
    M = c * np.array([[0, 1], [0, 0]])
    mean_adjoint, moved = y + M @ y / 2, e + M @ e / 2
    return equal(-(mean_adjoint @ e), -(y @ moved))


@claim(
    "barboni.property1.adjoint.corrected",
    place="Proof of Property 1",
    evaluations=80,
    mutants=[
        Mutant("no transpose", {"Dv.mT": "Dv"}),
        Mutant("no 1/N", {" / flow.problem.N": ""}),
        Mutant("the opposite sign in the adjoint equation", {"Dv.mT": "-Dv.mT"}),
    ],
    **FLOWS,
)
def adjoint_corrected(**flow: Any) -> Conclusions:
    r"""The solution of $\dot p = -Dv_t(z)^\top p$ gives the gradient of the loss.

    It is compared with finite differences along a random direction.
    """
    instance = build(**flow)
    found, h = instance.solve(), instance.field("random", 1.0)
    finer = Solution.on_grid(found.problem, found.control.on(h.grid.finer))
    rough, fine = (slope_by_adjoint(each, h.on(each.control.grid)) for each in (found, finer))
    slope, error = slope_of_loss(finer, h)
    return equal(fine, slope, error=error + SAFETY * abs(rough - fine))
