"""Every claim of both papers, as a pytest item named by its id: try `pytest -k lemmaD5`."""

from theory import load

__paper_claims__ = load()
