"""Puts the tables on the terminal and between the docs' markers."""

from collections.abc import Callable
from typing import NamedTuple

from results import Results
from show import engine, rivals
from show.text import Row, as_markdown


class Table(NamedTuple):
    rows: Callable[[Results], list[Row]]
    title: str


TABLES = {
    "workloads": Table(engine.workloads, "A warm call"),
    "processes": Table(engine.processes, "A whole process"),
    "memory": Table(engine.memory, "Peak memory"),
    "sizes": Table(engine.sizes, "The GPU by size"),
    "rivals": Table(rivals.rivals, "Other tools"),
    "absent": Table(rivals.absent, "Not timed"),
    "bundled": Table(engine.bundled, "Bundled strategies, in nanoseconds a bar and combination"),
    "shapes": Table(engine.shapes, "Awkward shapes"),
    "scaling": Table(engine.scaling, "Scaling"),
}


def report(results: Results) -> str:
    filled = [(table.title, rows) for table in TABLES.values() if (rows := table.rows(results))]
    return "\n\n".join(f"{title}\n\n{as_markdown(rows, is_padded=True)}" for title, rows in filled)
