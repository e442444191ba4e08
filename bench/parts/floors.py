"""The machine's ceilings, from `backsweep bench roofline`, and each workload's time in the same run."""

from functools import cache, partial

from operations import COUNTS
from parts import Case
from parts.cpu import checked_rows, time_against
from results import Record
from session import PROBE, Session
from suite import CPU_WORKLOADS, Workload


@cache
def ceilings(session: Session) -> list[Record]:
    found: list[Record] = session.bench("roofline", PROBE.strategy, PROBE.data, *PROBE.options)["ceilings"]
    return found


def measure(workload: Workload, session: Session) -> list[Record]:
    rows, records = checked_rows(workload, session), []
    for ceiling in ceilings(session):
        engine = session.engine("cuda" if ceiling["device"] == "gpu" else "cpu")
        timed = time_against(rows, engine, session.sweep(workload))
        records.append(
            {"workload": workload.name, "columns_out": len(rows.parameters) + len(rows.metrics)}
            | {key: timed[key] for key in ("backend", "bars", "trades", "seconds")}
            | {key: ceiling[key] for key in ("f64_gflop_per_s", "gb_per_s")}
        )
    return records


def cases(session: Session) -> dict[str, Case]:
    return {name: partial(measure, workload, session) for name, workload in CPU_WORKLOADS.items() if name in COUNTS}
