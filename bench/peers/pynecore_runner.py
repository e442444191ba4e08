"""ScriptRunner in a pool of processes, a run for each combination."""

import os
from datetime import time
from functools import partial
from pathlib import Path

from pynecore.core.script_runner import ScriptRunner
from pynecore.core.syminfo import SymInfo, SymInfoInterval, SymInfoSession
from pynecore.types.ohlcv import OHLCV

from peers import ORDER_METRICS, Peer, Task, pools
from series import minutes

DECIMALS = 8
MIDNIGHT = time(0)


def _symbol() -> SymInfo:
    return SymInfo(
        prefix="BENCH",
        description="A random walk",
        ticker="WALK",
        currency="USD",
        period="1",
        type="crypto",
        mintick=10**-DECIMALS,
        pricescale=10**DECIMALS,
        pointvalue=1,
        mincontract=10**-DECIMALS,
        opening_hours=[SymInfoInterval(day, MIDNIGHT, time.max) for day in range(7)],
        session_starts=[SymInfoSession(day, MIDNIGHT) for day in range(7)],
        session_ends=[SymInfoSession(day, time.max) for day in range(7)],
    )


def _row(candles: list[OHLCV], task: Task, row: int) -> tuple[float, float]:
    os.environ["PYNE_SAVE_SCRIPT_TOML"] = "0"  # Otherwise it writes its settings beside the script.
    runner = ScriptRunner(
        Path(__file__).with_name("pynecore_supertrend.py"),
        candles,
        _symbol(),
        inputs={"n": int(task.parameters["n"][row]), "k": float(task.parameters["k"][row])},
        settings={"commission_value": task.costs.fee_pct},
    )
    profits = [trade.profit for _, _, closed in runner.run_iter(copy_results=False) for trade in closed]
    return sum(profits), len(profits)


def supertrend(task: Task) -> Peer:
    times = minutes(len(task.bars.close)).astype("datetime64[ms]").astype(int).tolist()
    prices = zip(times, *(column.tolist() for column in task.bars), strict=True)
    pool = pools.peer(task, partial(_row, [OHLCV(*bar, 1.0) for bar in prices]))
    return pool._replace(sweep=lambda: dict(zip(ORDER_METRICS, pool.sweep().values(), strict=False)))
