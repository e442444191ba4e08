"""The tables of other tools."""

from baselines import BASELINES, Baseline
from results import Record, Results
from show.text import Row, duration, threads, times, verdict
from suite import WORKLOADS


def timed(results: Results) -> list[Record]:
    return [record for record in results.records("rivals") if "seconds" in record]


def ratio(record: Record) -> float:
    return float(record["seconds"] / record["our_seconds"])


def baseline_of(record: Record) -> Baseline | None:
    return next((each for each in BASELINES[record["workload"]] if each.label == record["baseline"]), None)


def comparison(record: Record) -> Row:
    is_scaled = record["rows_timed"] < WORKLOADS[record["workload"]].combinations
    checked = f"{record['rows_compared']:,} of {record['rows_timed']:,}"
    return {
        "workload": record["workload"],
        "peer": record["baseline"],
        "version": record["version"],
        "its time": duration(record["seconds"]) + ", scaled" * is_scaled,
        "backsweep": duration(record["our_seconds"]),
        "on": "GPU" if record["backend"] == "cuda" else threads(record["threads"]),
        "ratio": times(ratio(record)),
        "target": f"{record['target']:,}x, {verdict(ratio(record) >= record['target'])}" if record["target"] else "",
        "rows equal": checked,
    }


def rivals(results: Results) -> list[Row]:
    return [comparison(record) for record in timed(results)]


def absent(results: Results) -> list[Row]:
    reasons: dict[tuple[str, str], list[str]] = {}
    for record in results.records("rivals"):
        if "absent" in record:
            reasons.setdefault((record["baseline"], record["absent"]), []).append(record["workload"])
    return [
        {"peer": peer, "workloads": ", ".join(names), "not timed, as": why} for (peer, why), names in reasons.items()
    ]
