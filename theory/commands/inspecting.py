"""`inspect`."""

from theory.checker.loading import load
from theory.checker.runs import Settings, run_claims
from theory.commands.options import Cold, Effort, SeedOption, Targets
from theory.report import terminal


def inspect(
    targets: Targets = None, seed: SeedOption = 0, effort: Effort = "standard", cold: Cold = False
) -> None:
    """Show a claim with its hypotheses, its witness or tightest case, and both sides."""
    claims = load(targets or ())
    named = [claim for claim in claims if claim.id in (targets or ())] or claims
    for result in run_claims(named, Settings(seed, effort, 1, cold)):
        print(terminal.details(result))
