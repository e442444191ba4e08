import functools
import importlib
import io
import os
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = os.environ.get("BACKSWEEP_COMMAND", ROOT / "build" / "backsweep")

SMALL = {"params": {"fast": range(3, 9), "slow": [6, 20, 30]}, "fee_pct": 0.05}
SMALL_FLAGS = ["--param", "fast=3..8", "--param", "slow=6,20,30", "--fee-pct", "0.05"]
# Minutes of work, for tests that stop it.
ENDLESS = {"params": {"fast": range(2, 2000), "slow": range(2000, 6000)}, "fee_pct": 0.05, "top": 1}

PORTFOLIO = """\
param n = 1, 2
param length = 6, 12, 24
portfolio(max_positions = n, score = roc(close, length))
long = close > sma(close, length)
exit_long = close < sma(close, length)
size = 0.9 / n
"""


def need(package):
    """A missing package fails the test, except on a machine that is known to lack some."""
    return (pytest.importorskip if os.environ.get("BACKSWEEP_TESTS_MAY_SKIP") else importlib.import_module)(package)


def random_bars(count=2000, seed=1):
    random = np.random.default_rng(seed)
    close = 100 * np.exp(np.cumsum(random.normal(0, 0.01, count)))
    opening = np.r_[100, close[:-1]]
    return pd.DataFrame(
        {
            "open": opening,
            "high": np.maximum(opening, close) * (1 + random.uniform(0, 0.01, count)),
            "low": np.minimum(opening, close) * (1 - random.uniform(0, 0.01, count)),
            "close": close,
            "volume": random.integers(1, 1000, count).astype(float),
        },
        index=pd.DatetimeIndex(
            pd.date_range("2024-01-01", periods=count, freq="h", tz="UTC").as_unit("us"), freq=None, name="time"
        ),
    )


def random_universe():
    """B is listed late, C has holes and D ends early."""
    a, b, c, d = (random_bars(seed=seed) for seed in range(1, 5))
    return {"A": a, "B": b.iloc[100:], "C": c.drop(c.index[5::17]), "D": d.iloc[:1500]}


def command(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)


def read_csv(source):
    table = pd.read_csv(source, dtype=str)
    for name in table.columns:
        if name.endswith(("time", "_from", "_to")):
            table[name] = pd.to_datetime(table[name]).dt.as_unit("us")
        elif name not in (
            "symbol",
            "side",
            "reason",
            "action",
            "type",
            "moment",
            "sort",
            "verdict",
            "name",
            "summary",
            "signature",
            "meaning",
            "warm_up",
        ):
            # Python's float, unlike the parser of older pandas, rounds correctly.
            table[name] = table[name].map(float).astype(float)
    return table


def command_table(*arguments):
    done = command(*arguments, "--format", "csv")
    assert done.returncode == 0, done.stderr
    return read_csv(io.StringIO(done.stdout))


def assert_same(table, expected, types=False):
    pd.testing.assert_frame_equal(table, expected, check_exact=True, check_dtype=types)


def python(source, **options):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, timeout=120, **options)


@functools.cache
def has_gpu():
    return command("eval", "close", "demo", "--backend", "cuda").returncode == 0


def run_example(name, *arguments):
    with mock.patch("sys.argv", ["example", *arguments]):
        runpy.run_path(str(ROOT / "examples" / f"python_{name}.py"), run_name="__main__")
