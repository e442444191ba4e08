"""The floors that arithmetic and memory set."""

from operations import COUNTS
from results import Record, Results
from show.cliffs import device
from show.text import Row, duration, three_digits, times
from suite import WORKLOADS

BYTES_A_VALUE = 8


def counts() -> list[Row]:
    return [
        {
            "workload": name,
            "a bar, for the whole grid": f"{count.shared:,.0f}",
            "a trade": str(count.trade),
            "a bar and combination, if none is skipped": str(count.held),
        }
        for name, count in COUNTS.items()
    ]


def ceilings(results: Results) -> list[Row]:
    latest = {each["backend"]: each for each in results.records("floors")}
    return [
        {"on": name, "f64 GFLOP/s": three_digits(each["f64_gflop_per_s"]), "GB/s": three_digits(each["gb_per_s"])}
        for name, each in latest.items()
    ]


def floor(record: Record) -> Row:
    """The only traffic that no cache can spare is the prices in and the rows out."""
    count, rows, bars = COUNTS[record["workload"]], WORKLOADS[record["workload"]].combinations, record["bars"]
    operations = count.shared * bars + count.trade * record["trades"]
    traffic = BYTES_A_VALUE * (count.columns * bars + record["columns_out"] * rows)
    arithmetic, memory = operations / record["f64_gflop_per_s"] / 1e9, traffic / record["gb_per_s"] / 1e9
    row = {
        "workload": record["workload"],
        "on": device(record),
        "GFLOP": three_digits(operations / 1e9),
        "MB": three_digits(traffic / 1e6),
        "floor": duration(max(arithmetic, memory)),
        "set by": "arithmetic" if arithmetic >= memory else "memory",
        "backsweep": duration(record["seconds"]),
        "distance": times(record["seconds"] / max(arithmetic, memory)),
    }
    if count.held:
        every_bar = arithmetic + count.held * bars * rows / record["f64_gflop_per_s"] / 1e9
        row |= {
            "floor if no bar is skipped": duration(every_bar),
            "distance then": times(record["seconds"] / every_bar),
        }
    return row


def floors(results: Results) -> list[Row]:
    return [floor(record) for record in sorted(results.records("floors"), key=device)]
