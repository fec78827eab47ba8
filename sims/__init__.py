"""The mathematical objects of the two papers, and their experiments."""
