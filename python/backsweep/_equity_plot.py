"""The equity curve. Matplotlib is imported on first use, since it is slow to load."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STRETCHES = 2000


def new_axes(height: float) -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(9, height), layout="constrained")[1]


def _outline(curve: pd.Series[float]) -> pd.Series[float]:
    """Few enough points to draw quickly, with every peak and trough that a screen could show."""
    if len(curve) <= 4 * _STRETCHES:
        return curve
    stretches = pd.Series(curve.to_numpy()).groupby(np.arange(len(curve)) * _STRETCHES // len(curve))
    return curve.iloc[np.unique([0, *stretches.idxmin(), *stretches.idxmax(), len(curve) - 1])]


def plot_equity(
    equity: pd.Series[float],
    held: pd.Series[float],
    held_name: str,
    start: float,
    title: str,
    log: bool,
    ax: Axes | None,
) -> Axes:
    from matplotlib import dates

    ax = ax or new_axes(4.5)
    equity, held = _outline(equity), _outline(held)
    ax.plot(held.index, held, color="0.6", linewidth=0.8, label=held_name.replace("buy-and-hold", "buy and hold"))
    ax.plot(equity.index, equity, color="tab:blue", linewidth=1.1, label="strategy")
    peak = equity.cummax().clip(lower=start)
    ax.fill_between(equity.index, equity, peak, color="tab:red", alpha=0.12, linewidth=0, label="drawdown")
    zone = pd.DatetimeIndex(equity.index).tz
    concise: Any = dates.ConciseDateFormatter
    ax.xaxis.set_major_formatter(concise(ax.xaxis.get_major_locator(), tz=zone))
    ax.set(title=title, ylabel="equity", yscale="log" if log else "linear")
    ax.margins(x=0)
    ax.grid(alpha=0.25)
    ax.legend()
    return ax
