"""Backtests every combination of a trading strategy's parameters."""

import pandas as pd

from backsweep import _core

__version__ = _core.version()


def sweep(strategy: str, data: str, *, fill: str = "next-open", round_trip_fee_pct: float = 0) -> pd.DataFrame:
    """Test every combination of a strategy's parameters."""
    return pd.DataFrame(_core.sweep(strategy, data, fill, round_trip_fee_pct)).astype({"trades": "int64"})
