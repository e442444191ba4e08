"""Polars' streaming reader on all cores. It is told each column's type, and checks no price or order."""

import tempfile
import timeit
from pathlib import Path

import polars as pl

from engine import call
from equality import MismatchError

NUMBERS = dict.fromkeys(("open", "high", "low", "close", "volume"), pl.Float64)
# Polars parses times faster with these than with a Datetime or a Date in the schema.
TIME = pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_unit="us", cache=False)
DATE = pl.col("date").str.to_date("%Y-%m-%d", cache=False)


def _read_file(path: Path) -> pl.DataFrame:
    return pl.scan_csv(path, schema={"time": pl.String, **NUMBERS}).with_columns(TIME).collect(engine="streaming")


def _read_folder(path: Path) -> pl.DataFrame:
    files = pl.scan_csv(path / "*.csv", schema={"date": pl.String, **NUMBERS}, include_file_paths="path")
    return files.with_columns(DATE).collect(engine="streaming")


def _check(program: Path, path: Path, expected: pl.DataFrame) -> None:
    with tempfile.NamedTemporaryFile(suffix=".csv") as export:
        call(program, "inspect", path, "--export", export.name)
        found = pl.read_csv(export.name, schema_overrides=NUMBERS).with_columns(TIME)
    if not found.select(expected.columns).equals(expected):
        raise MismatchError(f"{path.name} differs from what Polars reads")


def check_file(program: Path, path: Path) -> None:
    _check(program, path, _read_file(path))


def time_file(path: Path, repeats: int) -> float:
    return min(timeit.repeat(lambda: _read_file(path), number=1, repeat=repeats))


def check_folder(program: Path, path: Path) -> None:
    symbol = pl.col("path").str.extract(r"(\w+)\.csv$")
    _check(program, path, _read_folder(path).select(*NUMBERS, symbol=symbol, time=pl.col("date").cast(pl.Datetime)))


def time_folder(path: Path, repeats: int) -> float:
    return min(timeit.repeat(lambda: _read_folder(path), number=1, repeat=repeats))
