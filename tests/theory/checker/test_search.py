import math
import time

import numpy as np
import pytest

from theory import (
    Array,
    Choice,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    assume,
    at_least,
    at_most,
    big_o,
    big_omega,
    big_theta,
    claim,
    for_some,
    judge,
    least_size,
    mean_of,
    note,
    probability,
    suffices,
    untestable,
)
from theory.checker.results import plain


def test_the_simplest_witness_and_the_worst():
    @claim("test", x=Real(0, 10))
    def statement(x):
        note(double=2 * x)
        return at_most(x, 1)

    result = judge(statement)
    assert (result.simplest.params, result.worst.params) == ({"x": 2}, {"x": 10})
    assert (result.tightness, result.worst.notes) == (10, {"double": 20})


def test_a_plain_hypothesis_has_a_margin_that_the_search_climbs():
    @claim("test", x=Real(0, 10), y=Real(0, 10))
    def statement(x, y):
        assume(abs(x * y - 7) < 1e-6, ours=True)
        return at_least(x + y, 5.3)

    result = judge(statement)
    (hypothesis,) = result.worst.hypotheses
    assert result.verdict == "refuted"
    assert (hypothesis.text, hypothesis.ours) == ("abs(x * y - 7) < 1e-06", True)
    assert 0 <= hypothesis.margin <= 1e-6


def test_a_chained_hypothesis_still_short_circuits():
    @claim("test", n=Integer(0, 3))
    def statement(n):
        assume(0 < n <= 4 / n)
        return at_most(n, 2)

    result = judge(statement)
    assert (result.verdict, result.cases, result.met) == ("holds", 4, 2)


def test_lengths_follow_their_parameter():
    @claim("test", n=Integer(1, 6), x=Array(("n", 2), 0, 1), evaluations=300)
    def statement(n, x):
        assert x.shape == (n, 2)
        return at_most(x.sum(), 11.5)

    assert judge(statement).worst.params == {"n": 6, "x": [[1, 1]] * 6}


def test_a_short_search_visits_every_choice():
    seen = set()

    @claim("test", name=Choice(*"abcdefg"), x=Real(0, 1), evaluations=9)
    def statement(name, x):
        seen.add(name)
        return at_most(x, 2)

    judge(statement)
    assert seen == set("abcdefg")


def test_a_seed_fixes_the_search_whatever_is_imported(tmp_path, monkeypatch):
    seen = []

    @claim("test", x=Real(0, 1000), n=Integer(0, 10**6), evaluations=1500)
    def statement(x, n):
        seen.append((x, n))
        return at_most(x, 2000 + n)

    monkeypatch.chdir(tmp_path)
    first = judge(statement)
    count = len(seen)
    (tmp_path / "many_constants.py").write_text(
        f"C = {[k + 0.5 for k in range(500)]}, {list(range(900, 1400))}"
    )
    monkeypatch.syspath_prepend(tmp_path)
    __import__("many_constants")
    assert plain(judge(statement).worst) == plain(first.worst)
    assert seen[:count] == seen[count:]
    assert not (tmp_path / ".hypothesis").exists()
    judge(statement, seed=1)
    assert seen[:count] != seen[2 * count :]


def test_a_slow_first_call_is_no_failure():
    calls = []

    @claim("test", x=Real(0, 1), evaluations=40)
    def statement(x):
        time.sleep(0 if calls else 0.45)
        calls.append(x)
        return at_most(x, 1)

    assert judge(statement).verdict == "holds"


@pytest.mark.parametrize(
    ("conclusion", "why"),
    [
        (lambda x: at_most(x, math.inf), "infinite"),
        (lambda x: at_most(np.zeros(0), np.zeros(0)), "empty"),
        (lambda x: at_most(probability(exact=x), 1 + x), "every probability"),
        (lambda x: at_least(probability([True, False]), -x), "every probability"),
        (lambda x: (at_most(x, 2), at_most(x, math.inf, name="idle")), "idle"),
    ],
)
def test_a_trivial_bound_is_vacuous(conclusion, why):
    result = judge(claim("test", x=Real(0, 1), evaluations=50)(conclusion))
    assert result.verdict == "vacuous"
    assert why in result.reason


def test_a_probability_holds_only_below_its_upper_limit():
    def tail(bound, trials):
        @claim("test", seed=Seed(), evaluations=20)
        def statement(seed):
            return at_most(probability(np.random.default_rng(seed).random(trials) < 0.01), bound)

        return judge(statement).verdict

    assert [tail(0.02, 20_000), tail(0.02, 50), tail(0.01, 20_000)] == [
        "holds",
        "inconclusive",
        "inconclusive",
    ]
    assert tail(0.004, 20_000) == "refuted"


def test_a_gap_needs_runs_enough_for_an_interval():
    def gap(runs):
        return judge(claim("test")(lambda: at_least(mean_of(runs), 0))).verdict

    runs = [1.0], [1.0, 1.1, 0.9], [1.0, -0.5, 0.2], [-1.0, -1.1, -0.9]
    assert list(map(gap, runs)) == ["inconclusive", "holds", "inconclusive", "refuted"]


def test_what_cannot_be_refuted_is_inconclusive():
    def verdict(function):
        return judge(claim("test", x=Real(0.5, 1), evaluations=30)(function)).verdict

    assert verdict(lambda x: for_some(at_most(x * step, 0.1) for step in (1, 0.5, 0.05))) == "holds"
    assert verdict(lambda x: for_some(at_most(x * step, 0.1) for step in (1, 0.5))) == "inconclusive"
    assert verdict(lambda x: untestable("needs 1e22 samples")) == "inconclusive"
    assert verdict(lambda x: at_most(least_size(lambda n: False, limit=99), 5)) == "inconclusive"


def test_rates_name_their_sweep_and_its_range():
    @claim(
        "test",
        s=Real(0.2, 1),
        t=Sweep(1e-2, 1e-5),
        mutants=[
            Mutant("smaller", {"big_o(norm, t**-s,": "big_o(norm, t ** (0.1 - s),"}),
            Mutant("not sharp", {"big_theta(norm, t ** (-s)": "big_theta(norm, t ** (-2 * s)"}),
        ],
    )
    def statement(s, t):
        norm = t**-s * (1 + np.sqrt(t))
        return (
            big_o(norm, t**-s, along=t),
            big_omega(norm, 1 + 0 * t, along=t),
            big_theta(norm, t**-s, along=t),
        )

    result = judge(statement)
    fit = result.closest[0].exponent
    assert (result.verdict, result.claim.kind, fit.along) == ("holds", "rate", "t")
    assert fit.low <= fit.claimed <= fit.high
    for mutant in statement.mutants:
        assert judge(statement, mutant=mutant).reason == "contradicted over this range: t from 0.01 to 1e-05"


def test_a_threshold_is_judged_as_a_rate():
    @claim("test", eps=Sweep(1e-1, 1e-4), mutants=[Mutant("1/eps", {"eps**-2": "eps**-1.8"})])
    def statement(eps):
        needed = [least_size(lambda n, e=e: 3 / math.sqrt(n) <= e) for e in eps]
        return suffices(eps**-2, needed, along=eps)

    assert least_size(lambda n: n >= 37) == 37
    assert (statement.facts.kind, judge(statement).verdict) == ("threshold", "holds")
    assert judge(statement, mutant=statement.mutants[0]).verdict == "refuted"


def halved(x):
    return x / 2


def test_a_mutant_reaches_the_functions_of_its_file_and_changes_nothing_else():
    @claim("test", x=Real(0, 1), evaluations=100)
    def statement(x):
        return at_most(halved(x), 0.5 + 0 * x)

    assert judge(statement, mutant=Mutant("", {"x/2": "x / 1.99"})).verdict == "refuted"
    assert judge(statement, mutant=Mutant("", x=Real(0, 1.01))).verdict == "refuted"
    assert judge(statement).verdict == "holds"
    for edits, message in (({"x": "y"}, "occurs 2 times"), ({"x / 3": "x"}, "is not in the claim")):
        result = judge(statement, mutant=Mutant("", edits))
        assert result.verdict == "error"
        assert message in result.reason


def test_a_witness_is_judged_again_and_never_believed():
    @claim("test", x=Real(0, 10), evaluations=200)
    def statement(x):
        return at_most(x, 5)

    assert judge(statement, witnesses=[{"x": 6.0}]).replayed
    cold = plain(judge(statement).worst)
    for stale in ({"x": 4.0}, {"x": 11.0}, {"y": 6.0}, {"x": [6.0]}, {"x": "six"}):
        result = judge(statement, witnesses=[stale])
        assert not result.replayed
        assert plain(result.worst) == cold
