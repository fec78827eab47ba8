"""Classical inequalities in 4 to 30 variables, each with a slightly false variant as its mutant."""

import math

import numpy as np
from falsify import false
from numpy.linalg import norm

from theory import Array, Integer, Real, assume, at_least, at_most, claim


@claim("cauchy_schwarz", x=Array(10, -1, 1), y=Array(10, -3, 2), mutants=false("x @ y", "1.005 * x @ y"))
def cauchy_schwarz(x, y):
    return at_most(x @ y, norm(x) * norm(y))


@claim("am_gm", x=Array(12, 0.01, 10), mutants=false("x.mean()", "0.999 * x.mean()"))
def am_gm(x):
    return at_most(np.prod(x) ** (1 / 12), x.mean())


@claim("hoelder", x=Array(8, 0, 2), y=Array(8, 0, 2), p=Real(1.2, 5), mutants=false("x @ y", "1.01 * x @ y"))
def hoelder(x, y, p):
    weights, q = np.arange(1, 9), p / (p - 1)
    return at_most(x @ y, np.sum((x * weights) ** p) ** (1 / p) * np.sum((y / weights) ** q) ** (1 / q))


@claim("wirtinger", x=Array(20, -1, 1), mutants=false("4 * math.sin", "4.08 * math.sin"))
def wirtinger(x):
    """Fan, Taussky and Todd, with zero ends."""
    steps = np.diff(np.concatenate([[0], x, [0]]))
    return at_least(steps @ steps, 4 * math.sin(math.pi / 42) ** 2 * (x @ x))


@claim("hardy", a=Array(16, 0, 1), mutants=false("4 * (a @ a)", "2.05 * (a @ a)"))
def hardy(a):
    """The best constant for 16 terms is 2.098."""
    means = np.cumsum(a) / np.arange(1, 17)
    return at_most(means @ means, 4 * (a @ a))


@claim("hilbert", a=Array(12, -1, 1), mutants=false("math.pi", "1.77"))
def hilbert(a):
    """The best constant for 12 terms is 1.795."""
    index = np.arange(12)
    return at_most(a @ (1 / (index[:, None] + index + 1)) @ a, math.pi * (a @ a))


@claim("kantorovich", x=Array(10, -1, 1), mutants=false("121 / 40", "121 / 40.4"))
def kantorovich(x):
    spectrum = np.arange(1, 11)
    return at_most((spectrum @ x**2) * (x**2 @ (1 / spectrum)), 121 / 40 * (x @ x) ** 2)


@claim("samuelson", x=Array(15, -5, 5), mutants=false("math.sqrt(14)", "3.72"))
def samuelson(x):
    return at_most(x.max() - x.mean(), math.sqrt(14) * x.std())


@claim("popoviciu", x=Array(14, -2, 7), mutants=false("** 2 / 4", "** 2 / 4.02"))
def popoviciu(x):
    return at_most(x.var(), (x.max() - x.min()) ** 2 / 4)


@claim("sixths", x=Array(6, 0, 1), mutants=false("entry / 6", "entry / 6.000001"))
def sixths(x):
    return at_most(x.min(), sum(entry / 6 for entry in x))


@claim("gibbs", u=Array(9, 0.01, 1), v=Array(9, 0.01, 1), mutants=false("** 2 / 2", "** 2 / 1.98"))
def gibbs(u, v):
    """With Pinsker's remainder."""
    p, q = u / u.sum(), v / v.sum()
    return at_least(p @ np.log(p / q), np.abs(p - q).sum() ** 2 / 2)


@claim("log_sum_exp", x=Array(18, -30, 30), mutants=false("math.log(18)", "math.log(17.8)"))
def log_sum_exp(x):
    return at_most(np.log(np.exp(x).sum()) - x.max(), math.log(18))


@claim("carleman", a=Array(10, 1e-3, 1), mutants=false("math.e", "1.63"))
def carleman(a):
    """The best constant for 10 terms is 1.67."""
    return at_most(np.sum(np.cumprod(a) ** (1 / np.arange(1, 11))), math.e * a.sum())


@claim("shapiro", x=Array(12, 0.001, 1), mutants=false(x=Array(20, 0.001, 1)))
def shapiro(x):
    """True up to 12 terms. Lighthill's counterexample has 20."""
    return at_least(np.sum(x / (np.roll(x, -1) + np.roll(x, -2))), len(x) / 2)


@claim(
    "chebyshev_sum",
    x=Array(8, -1, 1),
    y=Array(8, -1, 1),
    mutants=false("np.sort(y)", "np.append(np.sort(y[:7]), y[7])"),
)
def chebyshev_sum(x, y):
    a, b = np.sort(x), np.sort(y)
    return at_least(np.mean(a * b), a.mean() * b.mean())


@claim(
    "weierstrass", n=Integer(1, 20), x=Array("n", 0, 1), mutants=false("1 - x.sum()", "1 - 0.999 * x.sum()")
)
def weierstrass(n, x):
    return at_least(np.prod(1 - x), 1 - x.sum())


@claim("ky_fan", x=Array(8, 0.01, 0.5), mutants=false(x=Array(8, 0.01, 0.52)))
def ky_fan(x):
    return at_most(np.prod(x / (1 - x)) ** (1 / 8), x.sum() / (1 - x).sum())


@claim("hlawka", v=Array((3, 4), -1, 1), mutants=false("norm(x + y + z)", "0.995 * norm(x + y + z)"))
def hlawka(v):
    x, y, z = v
    return at_most(norm(x + y) + norm(y + z) + norm(z + x), norm(x) + norm(y) + norm(z) + norm(x + y + z))


@claim(
    "sparse_norm",
    n=Integer(2, 30),
    x=Array("n", -1e100, 1e100),
    mutants=false("math.sqrt(n)", "math.sqrt(min(n, 29))"),
)
def sparse_norm(n, x):
    return at_most(np.abs(x).sum(), math.sqrt(n) * norm(x))


@claim("opial", steps=Array(14, -1, 1), mutants=false("15 / 2", "14.8 / 2"))
def opial(steps):
    """Wong's discrete form."""
    return at_most(np.abs(np.cumsum(steps) * steps).sum(), 15 / 2 * (steps @ steps))


@claim("simplex_shell", x=Array(8, 0, 1), mutants=false("0.999**2 / 8", "1.01 / 8"))
def simplex_shell(x):
    assume(0.999 <= x.sum() <= 1.001)
    return at_least(x @ x, 0.999**2 / 8)


@claim("khintchine", a=Array(8, -1, 1), mutants=false("math.sqrt(2)", "1.4"))
def khintchine(a):
    """With Szarek's constant."""
    signs = 1 - 2 * ((np.arange(128)[:, None] >> np.arange(8)) & 1)
    return at_most(norm(a), math.sqrt(2) * np.abs(signs @ a).mean())


@claim("markov_brothers", c=Array(6, -1, 1), mutants=false("25 * peak", "24.3 * peak"))
def markov_brothers(c):
    """At an end, where the Chebyshev points bound the derivative already (Duffin and Schaeffer)."""
    nodes = np.cos(np.pi * np.arange(6) / 5)
    peak = np.abs(nodes[:, None] ** np.arange(6) @ c).max()
    return at_most(abs(np.arange(6) @ c), 25 * peak)


@claim(
    "tiny_minkowski",
    x=Array(10, 0, 1e-120),
    y=Array(10, 0, 1e-120),
    mutants=false("norm(x + y)", "1.002 * norm(x + y)"),
)
def tiny_minkowski(x, y):
    return at_most(norm(x + y), norm(x) + norm(y))
