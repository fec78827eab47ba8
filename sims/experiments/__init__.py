"""The training experiments of the two papers, and the stored runs behind them."""
