"""What counts as reproducing Welper's experiment. These were fixed before the grid was trained."""

CELL_FACTOR = 1.5
"""A test loss agrees with the paper's if neither exceeds the other by more than this factor."""
CELLS_THAT_AGREE = 58
"""Of the 64 printed cells, nine in ten agree. Both tables are noisy means of 20 trials."""
PANEL_FACTOR = 1.25
"""The same for the geometric mean of a panel's 16 cells."""
EXPONENT_GAP = 0.25
"""The exponents in m and in N, each fitted to all 64 cells, are this close to those of the paper's losses."""
NOISY_RATE = 0.25
"""Neighbour rates in m have "significant variance" if their median standard error is at least this."""
NOISE_SHARE = 0.5
"""Their scatter about their panel's mean is mostly noise if noise explains this share of its variance."""
