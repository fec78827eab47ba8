"""Lemma C.1: the expected kernel loss in the kernel's eigenbasis."""

from typing import Any

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, Real, claim, equal

KERNELS: dict[str, Any] = {"d": Integer(2, 4), "A": Array(("d", "d"), -1, 1), "offset": Real(0.1, 2)}


def expectation_identity(d: int, A: Floats, offset: float, mass: float) -> Conclusions:
    """Both sides for all u and v among the harmonics up to degree 3, when L₂ has a measure of this mass."""
    points, chances = sphere.quadrature(d, 6)
    weights = mass * chances
    k = (points @ (A + A.T) @ points.T + offset) ** 2
    u = sphere.Harmonics(d, 3)(points)
    probes = k @ (weights[:, None] * u)
    expectation = probes.T @ (chances[:, None] * probes)

    # The kernel has degree 2 in each variable, so its eigenfunctions lie among the harmonics up to degree 2.
    projection = sphere.Harmonics(d, 2)(points).T * weights / np.sqrt(mass)
    eigenvalues, vectors = np.linalg.eigh(projection @ k @ projection.T)
    u_psi = vectors.T @ projection @ u
    return equal(expectation, u_psi.T @ (eigenvalues[:, None] ** 2 * u_psi))


@claim(
    "welper.lemmaC1",
    place="Lemma C.1",
    expected="refuted",
    grade="unstated condition",
    why="With the surface measure, the right side is |D| times the left. The lemma is true for L₂ of the "
    "uniform probability measure and orthonormal eigenfunctions. Its statement names neither, but the end of "
    "its proof and the proofs of Lemmas B.3 and C.4 use them.",
    slips=["The sums of Lemmas C.1 and C.2 run over r, and their eigenvalues carry the index j."],
    evaluations=30,
    **KERNELS,
)
def lemma_c1(d: int, A: Floats, offset: float) -> Conclusions:
    r"""The expected kernel loss is diagonal in the kernel's eigenfunctions.

    Let the symmetric kernel $k$ have eigenpairs $(\lambda_j, \psi_j)$, and let $x$ be uniform on $D$. Then $E
    \langle u, k(\cdot, x) \rangle \langle k(x, \cdot), v \rangle = \sum_j \lambda_j^2 \langle u, \psi_j
    \rangle \langle \psi_j, v \rangle$.

    Here $L_2(D)$ has the surface measure, which the paper's factors $1/|D|$ suggest, and the $\psi_j$ are
    orthonormal for it. The kernel $(x^T (A + A^T) y + c)^2$ is not zonal, and every integral is exact.
    """
    return expectation_identity(d, A, offset, sphere.surface_area(d))


@claim(
    "welper.lemmaC1.corrected",
    place="Lemma C.1",
    evaluations=150,
    mutants=[
        Mutant("λ for λ²", {"eigenvalues[:, None] ** 2": "eigenvalues[:, None]"}),
        Mutant("the surface measure", {"1.0": "sphere.surface_area(d)"}),
    ],
    **KERNELS,
)
def lemma_c1_corrected(d: int, A: Floats, offset: float) -> Conclusions:
    r"""The identity holds when the $\psi_j$ are orthonormal for the uniform probability measure."""
    return expectation_identity(d, A, offset, 1.0)
