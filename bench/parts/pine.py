"""Each Pine script beside its twin, so that both times of a ratio are from the same run."""

from functools import partial

from engine import in_turns
from equality import require_known_totals
from parts import Case
from results import Record
from session import Session
from suite import WORKLOADS, Workload

VERIFIED_ROWS = 2


def measure(workload: Workload, session: Session) -> list[Record]:
    engine = session.engine("cpu", session.options.rival_threads)
    script = engine.run_warm(session.sweep(workload), verify=VERIFIED_ROWS)
    require_known_totals(workload, script.bars, script.rows.metrics)
    sweeps = session.sweep(workload), session.sweep(WORKLOADS[workload.twin])
    seconds, twin_seconds = in_turns(*(partial(engine.warm_seconds, sweep) for sweep in sweeps))
    about = {"workload": workload.name, "twin": workload.twin, "backend": script.backend, "threads": engine.threads}
    return [about | {"seconds": seconds, "twin_seconds": twin_seconds}]


def cases(session: Session) -> dict[str, Case]:
    return {name: partial(measure, workload, session) for name, workload in WORKLOADS.items() if workload.twin}
