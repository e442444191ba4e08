"""The ladder as three batched convolutions in PyTorch, with the trades on the GPU too."""

import numpy as np
import torch
from torch.nn.functional import conv1d, pad

from peers import Peer, Rounding, Task, as_table, hull
from series import Integers, Table


def _wma(x: torch.Tensor, windows: Integers) -> torch.Tensor:
    """A series for each window, from the one row of `x` or from a row each. Bars before the first count as 0."""
    longest = int(windows.max())
    ramps = np.maximum(np.arange(1 - longest, 1) + windows[:, None], 0)
    kernels = torch.from_numpy(ramps / ramps.sum(axis=1, keepdims=True)).to(x)
    return conv1d(pad(x, (longest - 1, 0))[None], kernels[:, None], groups=len(x))[0]


def _sides(close: torch.Tensor, lengths: Integers, precision: torch.dtype) -> torch.Tensor:
    """By row and bar: 1 for long, -1 for short, and 0 during the warm-up."""
    sixth, quarter, half, root = np.array([hull.windows(n) for n in lengths.tolist()]).T
    distinct, which = np.unique(np.concatenate([sixth, quarter, half, lengths]), return_inverse=True)
    averages = _wma((close - close.mean()).to(precision)[None], distinct)
    by_sixth, by_quarter, by_half, by_whole = averages[torch.from_numpy(which.reshape(4, -1)).to(close.device)]
    is_long = _wma(2 * by_half - by_whole, root) < _wma(3 * by_sixth - by_quarter - by_half, half)
    first = torch.tensor([hull.first_bar(n) for n in lengths.tolist()], device=close.device)
    return (2 * is_long.to(torch.int8) - 1) * (torch.arange(len(close), device=close.device) >= first[:, None])


def _entries(sides: torch.Tensor) -> torch.Tensor:
    """By row, and by bar from the second."""
    return sides[:, 1:] != sides[:, :-1]


def _metrics(close: torch.Tensor, sides: torch.Tensor, fee_pct: float) -> Table:
    row, before = _entries(sides).nonzero(as_tuple=True)
    side, price = sides[row, before + 1], close[before + 1]
    is_closed = (row[1:] == row[:-1]).to(close.dtype)
    net = side[:-1] * (price[1:] / price[:-1] - 1) * 100 - fee_pct
    trades = torch.stack([net * is_closed, is_closed], dim=1)
    return as_table(close.new_zeros(len(sides), 2).index_add_(0, row[:-1], trades).cpu().numpy())


def ladder(task: Task, device: str = "cuda") -> Peer:
    lengths, fee_pct = task.parameters["length"].astype(np.int64), task.costs.round_trip_fee_pct
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # Its ten bits cannot tell the averages apart.

    def sweep() -> Table:
        close = torch.tensor(task.bars.close, device=device)
        return _metrics(close, _sides(close, lengths, torch.float32), fee_pct)

    def rounding() -> Rounding:
        close = torch.tensor(task.bars.close, device=device)
        exact, rounded = (_sides(close, lengths, precision) for precision in (torch.float64, torch.float32))
        is_kept = _entries(rounded) & (rounded == exact)[:, 1:]
        return Rounding(_metrics(close, exact, fee_pct), int((_entries(exact) & ~is_kept).sum()))

    return Peer(sweep, rounding=rounding)
