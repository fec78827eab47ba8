"""Whatever a witness file holds, it is refused by name, ignored, or judged afresh: it never decides alone."""

import json
from dataclasses import replace

import hypothesis
from hypothesis import strategies as st

from sims.support.errors import InputError
from theory import Array, Choice, Integer, at_most, claim, judge
from theory.checker.witnesses import stored_witnesses, witness_file

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(0, 3) | st.floats() | st.sampled_from("abc"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("nxc"), inner),
    max_leaves=5,
)
PARAMS = VALUES | st.fixed_dictionaries({"n": VALUES, "x": VALUES, "c": VALUES})
FILES = st.binary() | st.one_of(
    VALUES, st.fixed_dictionaries({"format": st.just(1) | VALUES, "worst": PARAMS, "simplest": PARAMS})
).map(lambda document: json.dumps(document).encode())


def test_no_file_refutes_a_true_claim(tmp_path):
    @claim("true", n=Integer(1, 3), x=Array("n", 0, 1), c=Choice("a", "b"), evaluations=2)
    def true(n, x, c):
        return at_most(x.sum(), n)

    facts = replace(true.facts, file=str(tmp_path / "draft.py"))
    file = witness_file(facts)
    file.parent.mkdir(parents=True)

    refusals, accepted = [], []

    @hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @hypothesis.given(FILES)
    def read(content):
        file.write_bytes(content)
        try:
            accepted.append(stored_witnesses(facts))
        except InputError as error:
            refusals.append(str(error))

    read()
    assert {str(file) in refusal for refusal in refusals} == {True}
    assert {judge(true, witnesses=witnesses).verdict for witnesses in accepted} == {"holds"}
