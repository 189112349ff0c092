"""The survey in the window: its table, its review bar, and the models behind them."""
