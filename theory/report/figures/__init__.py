"""The figures: each is described as a `Chart` of plain data, and `draw` alone knows matplotlib."""
