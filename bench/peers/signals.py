"""The crossing workloads' inputs to a backtester, by row and bar."""

import numpy as np
from numpy.typing import NDArray

from peers import Task
from peers.numba_indicators import sma
from series import Floats

Mask = NDArray[np.bool_]


def averages(task: Task) -> Floats:
    """Fast and slow. A whole grid shares them so widely that they cost it next to nothing, so they are not timed."""
    windows = np.array([task.parameters["fast"], task.parameters["slow"]], np.int64)
    out = np.empty((*windows.shape, len(task.bars.close)))
    for at, n in np.ndenumerate(windows):
        sma(task.bars.close, int(n), out[at])
    return out


def crossings(a: Floats, b: Floats) -> Mask:
    crossed = a > b
    crossed[..., 1:] &= a[..., :-1] <= b[..., :-1]
    return crossed
