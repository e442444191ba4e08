#!/usr/bin/env python3
"""Checks the first fills of each portfolio case's last row against those that come with the case.

Usage: portfolio_fills.py PROGRAM SHARED_DIR, where SHARED_DIR holds cases/portfolios/ and data/universes/.
"""

import csv
import math
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from support import Check, CheckError, output_of, run_checks


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(text.splitlines()))


def check(program: str, data: Path, case: Path, backend: str) -> None:
    lines = case.read_text().splitlines()
    (prices,), options = (line.split(":", 1)[1].split() for line in lines[:2])
    options = [str(data.parent / word) if word.startswith("data/") else word for word in options]
    last_row = rows_of(case.with_suffix(".csv").read_text())[-1]
    for name in (line.split()[1] for line in lines if line.startswith("param ")):
        options += ["--param", f"{name}={last_row[name]}"]
    options += ["--backend", backend, "--fills", "-", "--output", os.devnull]
    ours = rows_of(output_of(program, "run", case, data / f"{prices}.csv.gz", *options))
    expected = rows_of(case.with_suffix(".fills").read_text())
    if len(ours) < len(expected):
        raise CheckError(f"there are only {len(ours)} fills")
    for number, (our, their) in enumerate(zip(ours, expected, strict=False), start=1):
        is_same = all(our[name] == their[name] for name in ("time", "symbol")) and all(
            math.isclose(float(our[name]), float(their[name]), rel_tol=1e-9, abs_tol=1e-6)
            for name in ("units", "price", "fee")
        )
        if not is_same:
            raise CheckError(f"fill {number} is {our}, not {their}")


def list_checks(program: str, data: Path) -> Iterator[Check]:
    for case in sorted((data.parent / "cases" / "portfolios").glob("*.strategy")):
        for backend in ("reference", "cpu"):
            yield f"{case.stem} on {backend}", partial(check, program, data, case, backend)


if __name__ == "__main__":
    run_checks(__doc__, list_checks)
