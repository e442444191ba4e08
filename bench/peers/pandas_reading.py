"""pandas' read_csv with the pyarrow engine, on all cores."""

import io
import timeit
from pathlib import Path

import pandas as pd

from engine import call
from equality import MismatchError


def _read(source: Path | io.BytesIO) -> pd.DataFrame:
    return pd.read_csv(source, engine="pyarrow")


def check_file(program: Path, path: Path) -> None:
    expected = _read(path)
    for name in expected.columns[1:]:
        found = _read(io.BytesIO(call(program, "eval", name, path, "--format", "csv").output.encode()))
        if not (found["time"].equals(expected["time"]) and found["value"].equals(expected[name])):
            raise MismatchError(f"{name} differs from what pandas reads")


def time_file(path: Path, repeats: int) -> float:
    return min(timeit.repeat(lambda: _read(path), number=1, repeat=repeats))
