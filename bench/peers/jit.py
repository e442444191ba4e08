"""numba's decorator, with types."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.cpython.unsafe.numbers

Function = TypeVar("Function", bound=Callable[..., object])

_numba: Any = numba
prange: Callable[[int], range] = _numba.prange
trailing_zeros: Callable[[int], int] = _numba.cpython.unsafe.numbers.trailing_zeros


def jit(
    parallel: bool = False, fastmath: bool = False, inline: bool = False, cache: bool = True
) -> Callable[[Function], Function]:
    """Divisions go unchecked, as in NumPy, which lets loops vectorise.

    numba cannot cache a function that takes or closes over another.
    """
    options = {"parallel": parallel, "fastmath": fastmath, "inline": "always" if inline else "never", "cache": cache}
    return cast(Callable[[Function], Function], _numba.njit(error_model="numpy", **options))


def use_threads(threads: int) -> None:
    most = _numba.config.NUMBA_NUM_THREADS
    _numba.set_num_threads(min(threads, most))
