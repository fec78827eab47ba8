"""The committed ledger is in step with the claims. Nothing is judged here: tests/test_claims.py does that."""

from theory import load
from theory.report.ledger import committed, recorded_verdicts


def test_the_ledger_has_every_claim_with_its_expected_verdict():
    expected = {claim.id: claim.facts.expected for claim in load()}
    assert recorded_verdicts(committed()) == expected, (
        "paper_checks.md is out of date: run `paper-checks report`"
    )
