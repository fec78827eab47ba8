"""Welper: Approximation, estimation and optimization errors for a deep neural network.

The text at hand is an anonymous review copy, extracted from a PDF, so a misprint may be the extraction's and
a later version may differ. The grades are model-labelled.
"""
