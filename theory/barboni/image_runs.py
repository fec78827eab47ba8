"""The stored image runs as the claims read them, and the tolerances, which were fixed before any run."""

ROUNDING = 0.005
"""An accuracy printed as a whole percentage stands for anything that rounds to it."""

GAP_SHARE = 0.5
"""A printed gap of 1% or 0.5% has one digit: it stands for anything within this share of it."""

CLEAR = 0.01
"""A difference in accuracy is clear from one point on, and two accuracies are alike within it."""

CLEAR_LOSS_RATIO = 1.5
