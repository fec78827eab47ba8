"""Classical inequalities in one to three variables, each with a slightly false variant as its mutant."""

import math

import numpy as np
import scipy
from falsify import false

from theory import Integer, Real, assume, at_least, at_most, claim


@claim("bernoulli", x=Real(-3, 4), n=Integer(1, 30), mutants=false("x >= -1", "x >= -2.16"))
def bernoulli(x, n):
    assume(x >= -1)
    return at_most(1 + n * x, (1 + x) ** n)


@claim("cosine", x=Real(1e-12, 3, log=True), mutants=false("x * x / 2", "x * x / 2.001"))
def cosine(x):
    return at_most(1 - math.cos(x), x * x / 2)


@claim("jordan", x=Real(0, math.pi / 2), mutants=false(x=Real(0, 1.5709)))
def jordan(x):
    return at_least(math.sin(x), 2 * x / math.pi)


@claim("logarithm", x=Real(-0.9, 100), mutants=false("x / (1 + x)", "x / (1 + x) + 1e-7"))
def logarithm(x):
    return at_least(math.log(1 + x), x / (1 + x))


@claim("young", a=Real(0, 9), b=Real(0, 9), p=Real(1.1, 6), mutants=false("a * b", "1.0005 * a * b"))
def young(a, b, p):
    q = p / (p - 1)
    return at_most(a * b, a**p / p + b**q / q)


@claim("robbins", n=Integer(1, 150), mutants=false("12 * n", "12.0001 * n"))
def robbins(n):
    stirling = math.sqrt(2 * math.pi * n) * (n / math.e) ** n
    return at_most(math.factorial(n), stirling * math.exp(1 / (12 * n)))


@claim("euler_number", n=Integer(1, 10**12, log=True), mutants=false("math.e", "2.71828"))
def euler_number(n):
    return at_most((1 + 1 / n) ** n, math.e)


@claim("mills", x=Real(0.5, 35), mutants=false("density / x", "0.999 * density / x"))
def mills(x):
    density = math.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    return at_most(math.erfc(x / math.sqrt(2)) / 2, density / x)


@claim("pinsker", p=Real(0.001, 0.999), q=Real(0.001, 0.999), mutants=false("2 * (p - q)", "2.01 * (p - q)"))
def pinsker(p, q):
    divergence = p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))
    return at_least(divergence, 2 * (p - q) ** 2)


@claim("hoeffding_lemma", p=Real(0, 1), t=Real(-20, 20), mutants=false("t * t / 8", "t * t / 8.05"))
def hoeffding_lemma(p, t):
    return at_most(math.log(1 - p + p * math.exp(t)) - p * t, t * t / 8)


@claim("nesbitt", a=Real(0.01, 50), b=Real(0.01, 50), c=Real(0.01, 50), mutants=false("1.5", "1.50001"))
def nesbitt(a, b, c):
    return at_least(a / (b + c) + b / (a + c) + c / (a + b), 1.5)


@claim("schur", x=Real(0, 5), y=Real(0, 5), z=Real(0, 5), mutants=false("3 * x * y", "2.99 * x * y"))
def schur(x, y, z):
    mixed = x * y * (x + y) + y * z * (y + z) + z * x * (z + x)
    return at_least(x**3 + y**3 + z**3 + 3 * x * y * z, mixed)


@claim("weitzenboeck", a=Real(0.1, 9), b=Real(0.1, 9), c=Real(0.1, 9), mutants=false("math.sqrt(3)", "1.733"))
def weitzenboeck(a, b, c):
    assume(a + b > c and b + c > a and c + a > b)
    s = (a + b + c) / 2
    area = math.sqrt(s * (s - a) * (s - b) * (s - c))
    return at_least(a * a + b * b + c * c, 4 * math.sqrt(3) * area)


@claim("hyperbola", x=Real(0, 30), y=Real(0, 30), mutants=false("1.9999", "2.0002"))
def hyperbola(x, y):
    assume(abs(x * y - 1) <= 1e-4)
    return at_least(x + y, 1.9999 - 1e-8)


@claim(
    "logarithmic_mean",
    a=Real(1e-3, 1e3, log=True),
    b=Real(1e-3, 1e3, log=True),
    mutants=false("1 / 3", "0.33"),
)
def logarithmic_mean(a, b):
    """Lin's bound by the power mean of order 1/3."""
    assume(math.log(a) != math.log(b))
    p = 1 / 3
    return at_most((a - b) / (math.log(a) - math.log(b)), ((a**p + b**p) / 2) ** (1 / p))


@claim("wallis", n=Integer(1, 400), mutants=false("n + 0.25", "n + 0.251"))
def wallis(n):
    return at_most(math.comb(2 * n, n) / 4**n, 1 / math.sqrt(math.pi * (n + 0.25)))


@claim(
    "gautschi", x=Real(0.01, 100), s=Real(0, 1), mutants=false("x + 1) ** (1 - s)", "x + 0.56) ** (1 - s)")
)
def gautschi(x, s):
    return at_most(math.gamma(x + 1) / math.gamma(x + s), (x + 1) ** (1 - s))


@claim(
    "huygens",
    x=Real(0, 1.5),
    mutants=false("2 * np.sin(x) + np.tan(x)", "2.01 * np.sin(x) + 0.99 * np.tan(x)"),
)
def huygens(x):
    return at_least(2 * np.sin(x) + np.tan(x), 3 * x)


@claim("huge_cosh", x=Real(1, 700), mutants=false("np.exp(x) / 2 + 1", "np.exp(x) / 2.001 + 1e250"))
def huge_cosh(x):
    return at_most(np.cosh(x), np.exp(x) / 2 + 1)


@claim(
    "tiny_mean",
    a=Real(1e-140, 1e-100, log=True),
    b=Real(1e-140, 1e-100, log=True),
    mutants=false("2 * a", "2.002 * a"),
)
def tiny_mean(a, b):
    return at_most(2 * a * b, a * a + b * b)


@claim("landau", nu=Real(0.5, 30), x=Real(0, 60), mutants=false("0.674886", "0.66"))
def landau(nu, x):
    return at_most(abs(scipy.special.jv(nu, x)), 0.674886 * nu ** (-1 / 3))


@claim(
    "bernstein_legendre",
    n=Integer(1, 60),
    t=Real(0.01, 3.13),
    mutants=false("math.pi * n", "math.pi * (n + 0.52)"),
)
def bernstein_legendre(n, t):
    bound = math.sqrt(2 / (math.pi * n * math.sin(t)))
    return at_most(abs(scipy.special.eval_legendre(n, math.cos(t))), bound)


@claim("sliver", x=Real(-1, 1), y=Real(-1, 1), mutants=false(x=Real(-1, 1.000001)))
def sliver(x, y):
    return at_least((1 - x) * (2 + np.sin(40 * y)), 0)


@claim("entropy", p=Real(1e-15, 0.5, log=True), mutants=false("1 / math.log(4)", "0.7225"))
def entropy(p):
    """Topsøe's bound on the binary entropy."""
    bits = -(p * math.log2(p) + (1 - p) * math.log2(1 - p))
    return at_most(bits, (4 * p * (1 - p)) ** (1 / math.log(4)))


@claim("hermite_floor", x=Real(-20, 20), y=Real(-20, 20), mutants=false("x + y", "x + y + 0.002"))
def hermite_floor(x, y):
    return at_most(math.floor(x + y), math.floor(x) + math.floor(y) + 1)


@claim("binomial_entropy", n=Integer(2, 500), k=Integer(1, 500), mutants=false("8 * k", "7.99 * k"))
def binomial_entropy(n, k):
    """Gallager's lower bound, an equality at n = 2."""
    assume(k < n)
    nats = k * math.log(n / k) + (n - k) * math.log(n / (n - k))
    return at_least(math.comb(n, k), math.sqrt(n / (8 * k * (n - k))) * math.exp(nats))


@claim(
    "hermite_hadamard", a=Real(-3, 3), h=Real(1e-9, 2, log=True), mutants=false("a + h / 2", "a + h / 1.99")
)
def hermite_hadamard(a, h):
    mean = scipy.integrate.quad(math.exp, a, a + h)[0] / h
    return at_least(mean, math.exp(a + h / 2))
