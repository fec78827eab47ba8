"""Classical matrix inequalities, each with a slightly false variant as its mutant."""

import math

import numpy as np
import scipy
from falsify import false
from numpy.linalg import det, eigh, eigvals, eigvalsh, inv, norm, svdvals

from theory import Array, Integer, Real, assume, at_least, at_most, claim, loewner_at_most

THREE, FOUR = Array((3, 3), -1, 1), Array((4, 4), -1, 1)


def definite(a):
    return a @ a.T + np.eye(len(a)) / 100


def power(a, p):
    values, vectors = eigh(a)
    return vectors * values**p @ vectors.T


@claim("hadamard", a=FOUR, mutants=false("abs(det(a))", "1.01 * abs(det(a))"))
def hadamard(a):
    return at_most(abs(det(a)), np.prod(norm(a, axis=1)))


@claim("weyl", a=THREE, b=THREE, mutants=false("eigvalsh(b + b.T)[-1]", "0.99 * eigvalsh(b + b.T)[-1]"))
def weyl(a, b):
    return at_most(eigvalsh(a + a.T + b + b.T), eigvalsh(a + a.T) + eigvalsh(b + b.T)[-1])


@claim("von_neumann", a=THREE, b=THREE, mutants=false("np.trace(a @ b)", "1.01 * np.trace(a @ b)"))
def von_neumann(a, b):
    return at_most(np.trace(a @ b), svdvals(a) @ svdvals(b))


@claim("boettcher_wenzel", a=THREE, b=THREE, mutants=false("math.sqrt(2)", "1.39"))
def boettcher_wenzel(a, b):
    return at_most(norm(a @ b - b @ a), math.sqrt(2) * norm(a) * norm(b))


@claim("golden_thompson", a=THREE, b=THREE, mutants=false("expm(x + y)", "1.001 * expm(x + y)"))
def golden_thompson(a, b):
    x, y, expm = a + a.T, b + b.T, scipy.linalg.expm
    return at_most(np.trace(expm(x + y)), np.trace(expm(x) @ expm(y)))


@claim("loewner_heinz", a=THREE, b=THREE, p=Real(0, 1), mutants=false(p=Real(0, 1.02)))
def loewner_heinz(a, b, p):
    return loewner_at_most(power(definite(a), p), power(definite(a) + b @ b.T, p))


@claim("minkowski_determinant", a=THREE, b=THREE, mutants=false("det(x + y)", "(0.99 * det(x + y))"))
def minkowski_determinant(a, b):
    x, y = definite(a), definite(b)
    return at_least(det(x + y) ** (1 / 3), det(x) ** (1 / 3) + det(y) ** (1 / 3))


@claim("harmonic_mean", a=THREE, b=THREE, mutants=false("(x + y) / 2", "(x + y) / 2.002"))
def harmonic_mean(a, b):
    x, y = definite(a), definite(b)
    return loewner_at_most(2 * inv(inv(x) + inv(y)), (x + y) / 2)


@claim("schur_eigenvalues", a=FOUR, mutants=false("np.sum(a * a)", "0.995 * np.sum(a * a)"))
def schur_eigenvalues(a):
    return at_most(np.sum(np.abs(eigvals(a)) ** 2), np.sum(a * a))


@claim(
    "gram", n=Integer(2, 5), a=Array(("n", 2), -1, 1), mutants=false("a @ a.T", "a @ a.T - 1e-7 * np.eye(n)")
)
def gram(n, a):
    return at_least(eigvalsh(a @ a.T)[0], 0)


@claim("hoffman_wielandt", a=THREE, b=THREE, mutants=false("norm(x - y)", "0.99 * norm(x - y)"))
def hoffman_wielandt(a, b):
    x, y = a + a.T, b + b.T
    return at_most(norm(eigvalsh(x) - eigvalsh(y)), norm(x - y))


@claim("neumann_series", a=THREE, mutants=false("1 - size", "1 - 0.99 * size"))
def neumann_series(a):
    size = norm(a, 2)
    assume(size <= 0.5)
    return at_most(norm(inv(np.eye(3) - a), 2), 1 / (1 - size))


@claim("nuclear_norm", a=FOUR, mutants=false("2 * norm(a)", "1.98 * norm(a)"))
def nuclear_norm(a):
    return at_most(svdvals(a).sum(), 2 * norm(a))


@claim("mirsky_spread", a=FOUR, mutants=false("math.sqrt(2)", "1.4"))
def mirsky_spread(a):
    spectrum = eigvalsh(a + a.T)
    return at_most(spectrum[-1] - spectrum[0], math.sqrt(2) * norm(a + a.T))


@claim("schur_test", a=Array((4, 4), -1e150, 1e150), mutants=false("norm(a, 2)", "1.01 * norm(a, 2)"))
def schur_test(a):
    return at_most(norm(a, 2), np.sqrt(np.abs(a).sum(axis=0).max() * np.abs(a).sum(axis=1).max()))
