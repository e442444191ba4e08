"""The algorithm's share of the speed and the hardware's, from `backsweep bench`, which checks each step."""

from functools import partial

from parts import Case
from results import Record
from session import Session


def measure(name: str, session: Session) -> list[Record]:
    steps = session.bench(name)["steps"]
    return [{"workload": name} | {key: step[key] for key in ("step", "backend", "seconds")} for step in steps]


def cases(session: Session) -> dict[str, Case]:
    return {name: partial(measure, name, session) for name in ("ladder", "timeframes")}
