"""Welper's convergence-rate experiment: small ReLU networks over a grid of widths and sample counts."""
