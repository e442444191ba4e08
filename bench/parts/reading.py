"""Reading a CSV file on one thread: a whole `inspect` process, against a warm call of pandas alone."""

from functools import partial
from pathlib import Path

import numpy as np

from engine import call
from parts import Case
from results import Record
from series import walk, write_csv
from session import Session
from workers import workers

REPEATS = 5


def write_export(rows: int, path: Path) -> None:
    """In cents and with volume, as an exchange would write it."""
    volume = np.random.default_rng(44).exponential(100, rows)
    write_csv({name: column.round(2) for name, column in (walk(rows)._asdict() | {"volume": volume}).items()}, path)


def measure(session: Session) -> list[Record]:
    program, rows = session.options.program, 10 * session.options.bars
    tenth, whole = (session.kept(f"export-{count}.csv", partial(write_export, count)) for count in (rows // 10, rows))
    record: Record = {"rows": rows}
    [worker] = workers(session, "newest")
    if worker.version("pandas") and worker.version("pyarrow"):
        record["peer"] = f"pandas {worker.version('pandas')}, pyarrow {worker.version('pyarrow')}"
        record["seconds"] = worker.call("peers.pandas_reading.check_and_time", program, whole, REPEATS)
    for name, path in {"our_seconds": whole, "our_tenth_seconds": tenth}.items():
        record[name] = min(call(program, "inspect", path).seconds for _ in range(REPEATS))
    return [record]


def cases(session: Session) -> dict[str, Case]:
    return {"csv": partial(measure, session)}
