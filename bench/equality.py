"""When two results are equal."""

import numpy as np

from options import STANDARD_BARS
from series import Table, row_count
from suite import Workload

ABSOLUTE, RELATIVE = 1e-6, 1e-9


class MismatchError(Exception):
    pass


def require_equal(parameters: Table, ours: Table, theirs: Table, whose: str) -> None:
    if not row_count(parameters):
        raise MismatchError(f"no row of {whose} can be compared")
    for name, found in ours.items():
        expected = theirs[name]
        allowed = 0 if name == "trades" else np.maximum(ABSOLUTE, RELATIVE * abs(expected))
        equal = (abs(found - expected) <= allowed) & np.isfinite(expected) | np.isnan(found) & np.isnan(expected)
        if not equal.all():
            row = int(np.argmin(equal))
            where = ", ".join(f"{parameter}={values[row]:g}" for parameter, values in parameters.items())
            raise MismatchError(
                f"{name} differs from that of {whose} in {np.count_nonzero(~equal)} of {len(equal)} rows; "
                f"at {where} it is {found[row]}, not {expected[row]}"
            )


def require_known_totals(workload: Workload, bars: int, metrics: Table) -> None:
    if row_count(metrics) != workload.combinations:
        raise MismatchError(f"there are {row_count(metrics)} rows, not {workload.combinations}")
    trades = int(metrics["trades"].sum())
    if bars == STANDARD_BARS and workload.total_trades not in (None, trades):
        raise MismatchError(f"there are {trades} trades in all, not {workload.total_trades}")
