"""Section E: Linear-NODE as the limit of linear ResNets, and its Polyak-Łojasiewicz inequalities."""

import math
from typing import Any

import numpy as np

from sims.flows import LinearControl, Problem, TimeGrid, solve
from sims.flows.collocation import ROUNDING
from sims.flows.linear import exact_flow, least_loss, resnet
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import (
    Array,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    assume,
    at_least,
    at_most,
    big_o,
    claim,
    equal,
)

NETWORKS: dict[str, Any] = {
    "q": Integer(1, 3),
    "N": Integer(1, 6),
    "pieces": Integer(1, 3),
    "W": Array(("pieces", "q", "q"), -1.5, 1.5),
    "skew": Real(1, 3, log=True),
    "seed": Seed(),
}


def random_problem(q: int, N: int, skew: float, rng: np.random.Generator) -> Problem:
    """An injective A, a surjective B, and inputs of any rank. Their condition numbers are at most `skew`."""

    def matrix(rows: int, columns: int, rank: int) -> Floats:
        left, right = (np.linalg.qr(rng.standard_normal((size, rank))).Q for size in (rows, columns))
        return left * rng.uniform(0.5, 2) * skew ** rng.uniform(size=rank) @ right.T

    d, d_out = rng.integers(1, q + 1, 2)
    x = math.sqrt(N) * matrix(N, d, int(rng.integers(1, min(N, d) + 1)))
    return Problem(matrix(q, d, d), matrix(d_out, q, d_out), x, rng.standard_normal((N, d_out)))


def positive_singular_values(matrix: Floats) -> Floats:
    """In descending order."""
    return np.linalg.svdvals(matrix)[: np.linalg.matrix_rank(matrix)]


def extreme_gains(problem: Problem) -> tuple[float, float]:
    """σmin(Bᵀ) σmin(A) σr(X) and σmax(Bᵀ) σmax(A) σmax(X)."""
    (a_min, b_min, b_max), X = problem.gains, positive_singular_values(problem.x)
    return b_min * a_min * X[-1], b_max * np.linalg.norm(problem.A, 2) * X[0]


@claim(
    "barboni.linear.limit",
    place="Eq. 31, Definition 4",
    mutants=[
        Mutant("the product in reverse order", {"np.repeat(W,": "np.repeat(W[::-1],"}),
        Mutant("second order", {"1 / depth": "1 / depth ** 2"}),
    ],
    q=Integer(2, 3),
    seed=Seed(),
    layers=Sweep(16, 2048, points=8, integer=True),
)
def limit(q: int, seed: int, layers: Floats) -> Conclusions:
    r"""The ResNet $B(I + W_D/D)\cdots(I + W_1/D)Ax$ tends to Linear-NODE as $D \to \infty$.

    The paper gives no rate. The test is for the rate $1/D$, with a random matrix on each half of $[0, 1]$.
    """
    rng = generator(seed, "limit")
    problem, W = random_problem(q, 4, 2.0, rng), rng.uniform(-1, 1, (2, q, q))
    exact, depth = exact_flow(problem, W).outputs, 2 * layers
    gaps = [np.linalg.norm(resnet(problem, np.repeat(W, n, axis=0)).outputs - exact) for n in layers]
    return big_o(gaps, 1 / depth, along=layers)


@claim(
    "barboni.linear.flow",
    place="Definition 4",
    uses=["barboni.property1"],
    evaluations=150,
    mutants=[
        Mutant("W transposed", {"np.repeat(W,": "np.repeat(W.mT,"}),
        Mutant(
            "the gradient in piecewise-constant parameters",
            {"exact.gradient_norm": "math.sqrt(pieces) * np.linalg.norm(exact.partial_derivatives)"},
        ),
    ],
    **NETWORKS,
)
def flow(q: int, N: int, pieces: int, W: Floats, skew: float, seed: int) -> Conclusions:
    r"""Linear-NODE is RKHS-NODE for the fields $z \mapsto Wz$, with the same loss and the same gradient.

    Matrix exponentials, with $\nabla L(W)_t = (U_1U_t^{-1})^\top B^\top(BU_1AX - Y)(U_tAX)^\top/N$, are
    compared with the general solver and the gradient of Property 1.
    """
    problem, grid = random_problem(q, N, skew, generator(seed, "linear")), TimeGrid.uniform(pieces)
    exact, found = exact_flow(problem, W), solve(problem, LinearControl(np.repeat(W, grid.order, 0), grid))
    first = found.control.grid.nodes[0]
    error = found.error.gradient
    return (
        equal(exact.loss, found.loss, error=found.error.loss, name="loss"),
        equal(exact.gradient_at(first), found.gradient(first, np.eye(q)).T, error=error, name="gradient"),
        equal(exact.gradient_norm, found.gradient.norm(), error=error, name="norm of the gradient"),
    )


@claim(
    "barboni.linear.admissible",
    place="Section E",
    evaluations=800,
    mutants=[Mutant("the sum for the maximum", {"max(value, derivative)": "value + derivative"})],
    q=Integer(1, 4),
    W=Array(("q", "q"), -2, 2),
    z=Array("q", -1, 1),
)
def admissible(q: int, W: Floats, z: Floats) -> Conclusions:
    r"""On the unit sphere, the field $z \mapsto Wz$ and its derivatives are at most $\|W\|_F$."""
    assume(z @ z > 0, "z has a direction")
    value, derivative = np.linalg.norm(W @ z) / np.linalg.norm(z), np.linalg.norm(W, 2)
    return at_most(max(value, derivative), np.linalg.norm(W))


POINTS: dict[str, Any] = {"q": Integer(1, 3), "N": Integer(1, 4), "Z": Array(("q", "N"), -2, 2)}


def kernel_matrix(Z: Floats) -> Floats:
    """The Nq x Nq matrix of the kernel <z, z'> Id at the columns of Z."""
    return np.kron(Z.T @ Z, np.eye(len(Z)))


@claim(
    "barboni.linear.gram",
    place="Section E",
    evaluations=600,
    mutants=[
        Mutant("no square", {"np.array([least, singular[0]]) ** 2": "np.array([least, singular[0]])"}),
        Mutant("σr(Z) for σmin(Z)", {"else 0.0": "else singular[-1]"}),
    ],
    **POINTS,
)
def gram(q: int, N: int, Z: Floats) -> Conclusions:
    r"""The linear kernel's matrix has extreme eigenvalues $\sigma_{\min}(Z)^2$ and $\sigma_{\max}(Z)^2$.

    Here $\sigma_{\min}(Z) = \inf\|Zx\|/\|x\|$, which is zero for more points than dimensions.
    """
    singular = np.linalg.svdvals(Z)
    least = singular[-1] if q >= N else 0.0
    return equal(np.linalg.eigvalsh(kernel_matrix(Z))[[0, -1]], np.array([least, singular[0]]) ** 2)


@claim(
    "barboni.linear.universality",
    place="Section E",
    expected="refuted",
    grade="unstated condition",
    why="Full rank has to mean full column rank, so N ≤ q. With more points than dimensions the kernel "
    "matrix is singular. The rest of the section does not rely on it.",
    evaluations=300,
    Z=Array((2, 3), -2, 2),
)
def universality(Z: Floats) -> Conclusions:
    r"""The linear kernel is universal on data matrices of full rank.

    The test is that its least eigenvalue is at least $\sigma_r(Z)^2$, for three points in the plane. The
    Rayleigh quotient at the cross product of the rows of $Z$ is at least the former, and the determinant
    of $ZZ^\top$ over its trace is at most the latter.
    """
    determinant = np.linalg.det(Z @ Z.T)
    assume(determinant >= 1e-3, "Z has full rank")
    c = Z[0, [1, 2, 0]] * Z[1, [2, 0, 1]] - Z[0, [2, 0, 1]] * Z[1, [1, 2, 0]]
    return at_least(c @ Z.T @ Z @ c / (c @ c), determinant / (Z * Z).sum())


@claim(
    "barboni.linear.universality.corrected",
    place="Section E",
    uses=["barboni.linear.gram"],
    evaluations=600,
    mutants=[Mutant("one point too many", {"assume(q >= N,": "assume(q + 1 >= N,"})],
    **POINTS,
)
def universality_corrected(q: int, N: int, Z: Floats) -> Conclusions:
    r"""The linear kernel is universal on linearly independent points: $\lambda_{\min} \ge \sigma_r(Z)^2$."""
    assume(q >= N, ours=True)
    smallest = np.linalg.svdvals(Z)[-1]
    assume(smallest >= 1e-3, "Z has full rank")
    spectrum = np.linalg.eigvalsh(kernel_matrix(Z))
    return at_least(spectrum[0], smallest**2, error=ROUNDING * spectrum[-1])


@claim(
    "barboni.linear.least_loss",
    place="Section E",
    evaluations=300,
    mutants=[Mutant("L* = 0", {"least_loss(problem)": "0.0"})],
    slips=["The first form of the loss lacks the square on each residual."],
    **{name: NETWORKS[name] for name in ("q", "N", "skew", "seed")},
)
def floor_of_the_loss(q: int, N: int, skew: float, seed: int) -> Conclusions:
    r"""$L^* = \inf_U\|BUAX - Y\|^2/2N$ is the loss of the part of $Y$ outside the span of the inputs.

    That projection is compared with a least-squares fit of the entries of $U$.
    """
    problem = random_problem(q, N, skew, generator(seed, "linear"))
    U = np.linalg.lstsq(np.kron(problem.starts, problem.B), problem.y.ravel(), 1e-10)[0].reshape(q, q).T
    error = ROUNDING * problem.loss(0 * problem.starts)
    return equal(least_loss(problem), problem.loss(problem.starts @ U.T), error=error)


@claim(
    "barboni.linear.pl",
    place="Section E",
    uses=["barboni.linear.flow", "barboni.linear.least_loss", "barboni.linear.admissible"],
    evaluations=1000,
    mutants=[
        Mutant("exp(−R) in m", {"math.exp(-2 * R)": "math.exp(-R)"}),
        Mutant("exp(R) in M", {"math.exp(2 * R)": "math.exp(R)"}),
        Mutant("m without 1/N", {"least ** 2 / N": "least ** 2"}),
        Mutant("the loss for the excess loss", {" - least_loss(problem)": ""}),
    ],
    slips=[
        "The upper bound has M(‖W̃‖) for M(‖W‖).",
        "L* also names the greatest loss on a ball, in section C.3.",
    ],
    **NETWORKS,
)
def polyak_lojasiewicz(q: int, N: int, pieces: int, W: Floats, skew: float, seed: int) -> Conclusions:
    r"""The excess loss $\tilde L = L - L^*$ has $2m(\|W\|)\tilde L \le \|\nabla L\|^2 \le 2M(\|W\|)\tilde L$.

    Here $m(R) = \sigma_{\min}(B^\top)^2\sigma_{\min}(A)^2\sigma_r(X)^2e^{-2R}/N$, and $M(R)$ has the largest
    singular values and $e^{2R}$. $A$ is injective and $B$ is onto, since $m$ is zero otherwise. The flow and
    the $L^2$ gradient are exact. A constant scalar $W$ attains one bound or the other.
    """
    problem = random_problem(q, N, skew, generator(seed, "linear"))
    exact, (least, greatest) = exact_flow(problem, W), extreme_gains(problem)
    R, excess = exact.norm, exact.loss - least_loss(problem)
    m, M = least**2 / N * math.exp(-2 * R), greatest**2 / N * math.exp(2 * R)
    error = ROUNDING * exact.loss
    return (
        at_least(exact.gradient_norm**2, 2 * m * excess, error=2 * m * error, name="lower"),
        at_most(exact.gradient_norm**2, 2 * M * excess, error=2 * M * error, name="upper"),
    )
