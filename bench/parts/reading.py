"""Reading CSV on all cores: a whole `inspect` process, against a warm call of each peer."""

from functools import partial
from pathlib import Path

import numpy as np

import universe
from engine import call, in_turns
from parts import Case
from results import Record
from series import walk, write_csv
from session import Session
from workers import workers

REPEATS = 5
# For a file and for a folder: each peer's module, and the packages that it needs.
PEERS: dict[str, dict[str, tuple[str, ...]]] = {
    "file": {"pandas_reading": ("pandas", "pyarrow"), "polars_reading": ("polars",)},
    "folder": {"polars_reading": ("polars",)},
}


def write_export(rows: int, path: Path) -> None:
    """In cents and with volume, as an exchange would write it."""
    volume = np.random.default_rng(44).exponential(100, rows)
    write_csv({name: column.round(2) for name, column in (walk(rows)._asdict() | {"volume": volume}).items()}, path)


def write_folder(days: int, symbols: int, path: Path) -> None:
    """A file of daily bars for each symbol, to four decimals and with whole shares of volume."""
    path.mkdir()
    bars, dates = universe.walks(days, symbols), np.datetime_as_string(universe.weekdays(days))
    volume = np.random.default_rng(45).exponential(1e6, bars.close.shape).astype(np.int64)
    for symbol, (first, end) in enumerate(zip(*universe.spans(bars), strict=True)):
        columns = [dates, *(prices[symbol].round(4) for prices in bars), volume[symbol]]
        rows = [("date", *bars._fields, "volume"), *zip(*(each[first:end].tolist() for each in columns), strict=True)]
        (path / f"S{symbol:03}.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def measure(session: Session, kind: str, size: Record, whole: Path, tenth: Path) -> list[Record]:
    program, [worker] = session.options.program, workers(session, "newest")

    def ours(path: Path) -> float:
        return min(call(program, "inspect", path).seconds for _ in range(REPEATS))

    names, timings = [], []
    for module, packages in PEERS[kind].items():
        versions = {package: worker.version(package) for package in packages}
        if all(versions.values()):
            names.append(", ".join(f"{package} {version}" for package, version in versions.items()))
            worker.call(f"peers.{module}.check_{kind}", program, whole)
            timings.append(partial(worker.call, f"peers.{module}.time_{kind}", whole, REPEATS))
    of_whole, of_tenth, *theirs = in_turns(partial(ours, whole), partial(ours, tenth), *timings)
    record = size | {"our_seconds": of_whole, "our_tenth_seconds": of_tenth}
    records = [record | {"peer": name, "seconds": seconds} for name, seconds in zip(names, theirs, strict=True)]
    return records or [record]


def measure_file(session: Session) -> list[Record]:
    rows = 10 * session.options.bars
    whole, tenth = (session.kept(f"export-{count}.csv", partial(write_export, count)) for count in (rows, rows // 10))
    return measure(session, "file", {"rows": rows}, whole, tenth)


def measure_folder(session: Session) -> list[Record]:
    days, files = session.days, universe.SYMBOLS
    whole, tenth = (
        session.kept(f"folder-{count}-{days}", partial(write_folder, days, count)) for count in (files, files // 10)
    )
    rows = int(np.count_nonzero(~np.isnan(universe.walks(days).close)))
    return measure(session, "folder", {"rows": rows, "files": files}, whole, tenth)


def cases(session: Session) -> dict[str, Case]:
    return {"csv": partial(measure_file, session), "folder": partial(measure_folder, session)}
