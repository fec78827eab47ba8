"""Barboni, Peyré and Vialard: On global convergence of ResNets (NeurIPS 2022).

The text at hand is the appendix, extracted from a PDF, so a misprint may be the extraction's. The statements
of the main text are reconstructed from their proofs, and are never reported as wrong in print. The grades
are model-labelled.
"""
