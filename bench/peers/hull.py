"""The ladder's rule, for any weighted average."""

from collections.abc import Callable

import numpy as np

from series import Floats


def windows(n: int) -> tuple[int, int, int, int]:
    """A sixth, a quarter, a half and the root of n."""
    return max(1, round(n / 6)), max(1, round(n / 4)), max(1, round(n / 2)), round(np.sqrt(n))


def first_bar(n: int) -> int:
    """The first on which both averages are defined."""
    _, _, half, root = windows(n)
    return max(n + root, 2 * half) - 2


def weights(n: int) -> Floats:
    """Oldest first."""
    return np.arange(1, n + 1) / (n * (n + 1) / 2)


def centred(close: Floats) -> Floats:
    """On raw prices, the rounding of running sums or of f32 moves trades. A shift moves both averages alike."""
    return close - float(close.mean())


def lines(wma: Callable[[Floats, int], Floats], x: Floats, n: int) -> tuple[Floats, Floats]:
    """hma3 and hma."""
    sixth, quarter, half, root = windows(n)
    by_half = wma(x, half)
    return wma(3 * wma(x, sixth) - wma(x, quarter) - by_half, half), wma(2 * by_half - wma(x, n), root)
