from theory import Mutant


def false(old="", new="", **spaces):
    """The `mutants` of a true statement: its one slightly false variant."""
    return [Mutant("slightly false", {old: new} if old else None, **spaces)]
