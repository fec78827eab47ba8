"""Seeds, atomic files, provenance and exponent fits: what simulations and the checker share."""
