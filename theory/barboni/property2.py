"""Property 2: the loss of RKHS-NODE satisfies local Polyak-Łojasiewicz inequalities."""

import math
from typing import Any

import numpy as np

from sims.flows import FeatureControl, Problem, Solution
from sims.lifting import separation
from sims.random_features import RandomFeatures
from sims.support.seeds import generator
from theory import Conclusions, Integer, Mutant, Real, Seed, at_least, at_most, claim, equal
from theory.barboni.flow_instances import FLOWS, SEVERAL, Instance, build, lengths

STRONG: dict[str, Any] = FLOWS | {
    "q": Integer(1, 2),
    "N": Integer(1, 2),
    "sigma": Real(0.5, 2),
    "size": Real(0.3, 1),
}


def gradient_is_bracketed(instance: Instance, kappa: float) -> Conclusions:
    kernel, problem, v, found = instance.kernel, instance.problem, instance.v, instance.solve()
    (a_min, b_min, b_max), N = problem.gains, problem.N
    growth = math.exp(kappa * v.norm())
    floor = kernel.eigenvalue_floor(N, a_min * problem.delta / growth)
    ceiling = N
    m, M = b_min**2 * floor / growth**2 / N, b_max**2 * ceiling * growth**2 / N
    squared, slack = found.gradient.norm() ** 2, found.error.gradient
    error = slack * (2 * math.sqrt(squared) + slack)
    return (
        at_least(squared, 2 * m * found.loss, error=error + 2 * m * found.error.loss, name="lower"),
        at_most(squared, 2 * M * found.loss, error=error + 2 * M * found.error.loss, name="upper"),
    )


@claim(
    "barboni.property2",
    place="Property 2",
    source="reconstructed",
    uses=["barboni.property2.gram", "barboni.property2.adjoint_norm", "barboni.lemma1"],
    evaluations=400,
    mutants=[
        Mutant("m without 1/N", {"floor / growth ** 2 / N": "floor / growth ** 2"}),
        Mutant("λ = 1", {"b_min ** 2 * floor": "b_min ** 2"}),
        Mutant("Λ = 1", {"ceiling = N": "ceiling = 1"}),
        Mutant("no factor for the flow", {"math.exp(kappa * v.norm())": "1.0"}),
    ],
    slips=[
        "The sum over pairs of points runs over 1 ≤ i, j ≤ N, not 1 < i, j < N.",
        "The least distance δ, and the greatest inverse distance, are over i ≠ j.",
    ],
    **FLOWS,
)
def property2(**flow: Any) -> Conclusions:
    r"""The squared gradient lies between $2m(\|v\|)L(v)$ and $2M(\|v\|)L(v)$.

    Under Assumptions 1 and 2, $M(R) = \sigma_{\max}(B^\top)^2\Lambda e^{2\kappa R}/N$ and
    $m(R) = \sigma_{\min}(B^\top)^2\lambda(e^{\kappa R}/\sigma_{\min}(A)\delta)\,e^{-2\kappa R}/N$.

    Assumption 2 is met with $\Lambda = N$ and $\lambda(1/s) = 1 - (N-1)k(s)$, which is exact for two
    points. Where that is not positive, only the upper bound says anything.
    """
    instance = build(**flow)
    return gradient_is_bracketed(instance, instance.kernel.kappa)


@claim(
    "barboni.property2.sharp",
    place="Property 2",
    source="ours",
    evaluations=400,
    mutants=[Mutant("κ₁ / 3", {"instance.kernel.bounds.first": "instance.kernel.bounds.first / 3"})],
    **STRONG,
)
def sharp(**flow: Any) -> Conclusions:
    r"""Property 2 holds with $\kappa_1 = \sqrt{-k''(0)}$ in place of $\kappa$.

    The controls are strong and $\lambda$ is exact, so this tests the exponentials. A weak control meets the
    bounds of Property 2 closely whatever their exponent.
    """
    instance = build(**flow)
    return gradient_is_bracketed(instance, instance.kernel.bounds.first)


@claim(
    "barboni.property2.norm",
    place="Proof of Property 2",
    uses=["barboni.property1"],
    evaluations=100,
    mutants=[Mutant("only the terms i = j", {"p, K, p": "p, K * np.eye(N), p"})],
    q=Integer(1, 3),
    N=Integer(1, 4),
    r=Integer(1, 8),
    seed=Seed(),
)
def norm(q: int, N: int, r: int, seed: int) -> Conclusions:
    r"""The gradient's norm is a quadratic form: $\|\nabla L(v)_t\|_V^2 = \langle p_t, \mathbb K p_t\rangle$.

    With $r$ random features the gradient is a matrix. Its Frobenius norm is compared with the form of the
    kernel $\frac1r\sum_j\cos\langle\omega^j, z - z'\rangle$.
    """
    rng = generator(seed, "norm")
    omega, (x, y) = rng.standard_normal((r, q)), rng.standard_normal((2, N, q))
    v = FeatureControl(RandomFeatures(omega), rng.uniform(-0.5, 0.5, (q, 2 * r)))
    found = Solution.on_grid(Problem(np.eye(q), np.eye(q), x, y), v)
    z, p = found.z.inside, found.p.inside
    K = np.cos((z[:, :, None] - z[:, None]) @ omega.T).mean(axis=-1)
    return equal(found.gradient.pointwise_norms() ** 2, np.einsum("tik,tij,tjk->t", p, K, p))


@claim(
    "barboni.property2.gram",
    place="Proof of Property 2",
    uses=["barboni.property2.norm"],
    evaluations=200,
    mutants=[
        Mutant("the greatest distance", {"separation(points)": "lengths(points - points[:, None]).max()"}),
        Mutant("Λ = √N", {"N * squares": "math.sqrt(N) * squares"}),
    ],
    **SEVERAL,
)
def gram(**flow: Any) -> Conclusions:
    r"""At each time, $\lambda\|p_t\|^2 \le \|\nabla L(v)_t\|_V^2 \le \Lambda\|p_t\|^2$.

    $\lambda$ is taken at the greatest inverse distance between two points. The middle term is the Gram
    matrix's quadratic form in $p_t$. The bounds hold for any points and any $p$, so the solver's error
    plays no part.
    """
    instance = build(**flow)
    found, N = instance.solve(), instance.problem.N
    floors = [instance.kernel.eigenvalue_floor(N, separation(points)) for points in found.z.inside]
    form, squares = found.gradient.pointwise_norms() ** 2, (lengths(found.p.inside) ** 2).sum(axis=1)
    error = found.gradient.norm_rounding() ** 2
    return (
        at_least(form, np.array(floors) * squares, error=error, name="lower"),
        at_most(form, N * squares, error=error, name="upper"),
    )


@claim(
    "barboni.property2.adjoint_norm",
    place="Proof of Property 2",
    uses=["barboni.lemma1"],
    evaluations=150,
    mutants=[
        Mutant("1/N²", {"2 * found.loss / N": "2 * found.loss / N ** 2"}),
        Mutant("no factor 2", {"2 * found.loss / N": "found.loss / N"}),
        Mutant("no factor for the flow", {"2 * instance.kernel.kappa": "0"}),
    ],
    **FLOWS,
)
def adjoint_norm(**flow: Any) -> Conclusions:
    r"""The squared adjoint is comparable to the loss.

    $N\|p_t\|^2/2L(v)$ lies between $\sigma_{\min}(B^\top)^2e^{-2\kappa\|v\|}$ and
    $\sigma_{\max}(B^\top)^2e^{2\kappa\|v\|}$.
    """
    instance = build(**flow)
    found, N, (_, b_min, b_max) = instance.solve(), instance.problem.N, instance.problem.gains
    squares = (lengths(found.p.stacked()) ** 2).sum(axis=1)
    growth, unit = math.exp(2 * instance.kernel.kappa * instance.v.norm()), 2 * found.loss / N
    slack = math.sqrt(N) * found.error.adjoint
    error = slack * (2 * math.sqrt(squares.max()) + slack) + 2 * b_max**2 * growth * found.error.loss
    return (
        at_least(squares.min(), b_min**2 * unit / growth, error=error, name="lower"),
        at_most(squares.max(), b_max**2 * unit * growth, error=error, name="upper"),
    )
