"""The tables of backsweep alone."""

from results import Record, Results
from show.text import Row, duration, megabytes, merged, threads, three_digits, times, verdict
from suite import MOST_GROWTH, WORKLOADS

GPU_WORKLOADS = tuple(f"gpu/{name}" for name in WORKLOADS)


def is_whole(record: Record) -> bool:
    return bool(record["rows_timed"] == WORKLOADS[record["workload"]].combinations)


def whole_seconds(record: Record) -> float:
    return float(record["seconds"] * WORKLOADS[record["workload"]].combinations / record["rows_timed"])


def place(record: Record) -> str:
    return f"{record['vectors']}, {threads(record['threads'])}" if "vectors" in record else "GPU"


def about(record: Record) -> Row:
    return {"workload": record["workload"], "combinations": f"{WORKLOADS[record['workload']].combinations:,}"}


def workloads(results: Results) -> list[Row]:
    def cell(record: Record) -> str:
        return (
            duration(whole_seconds(record)) + ", scaled" * (not is_whole(record)) + ", once" * (not record["repeats"])
        )

    return merged(
        [about(each) | {place(each): cell(each)} for each in results.records("cpu", *GPU_WORKLOADS)], "workload"
    )


def whole_processes(results: Results) -> list[Record]:
    records = results.records("cpu", *GPU_WORKLOADS)
    return [each for each in records if is_whole(each) and each.get("is_widest", True)]


def memory(results: Results) -> list[Row]:
    rows = [about(each) | {place(each): megabytes(each["peak_megabytes"])} for each in whole_processes(results)]
    return merged(rows, "workload")


def processes(results: Results) -> list[Row]:
    rows = [about(each) | {place(each): duration(each["process_seconds"])} for each in whole_processes(results)]
    return merged(rows, "workload")


def sizes(results: Results) -> list[Row]:
    def row(cpu: Record, cuda: Record) -> Row:
        return {
            "combinations": f"{cuda['rows_timed']:,}",
            f"CPU, {threads(cpu['threads'])}": duration(cpu["seconds"]),
            "GPU": duration(cuda["seconds"]),
            "speed-up": times(cpu["seconds"] / cuda["seconds"]),
            "GPU's first call": duration(cuda["first_seconds"]),
            "bar-combinations a second": f"{cuda['bars'] * cuda['rows_timed'] / cuda['seconds']:.1e}",
        }

    return [row(**record) for record in results.records("gpu/sizes")]


def device(record: Record) -> str:
    return "GPU" if record["backend"].startswith("cuda") else "CPU"


def bundled(results: Results) -> list[Row]:
    rows = []
    for each in results.records("cliffs/bundled", "gpu-cliffs/bundled"):
        rows.append({"strategy": each["strategy"]})
        if "seconds" in each:
            rows[-1]["combinations"] = f"{each['combinations']:,}"
            rows[-1][f"{device(each)}, {each['data']} ({each['bars']:,} bars), ns"] = three_digits(each["nanoseconds"])
    return merged(rows, "strategy")


def shapes(results: Results) -> list[Row]:
    rows = [
        {"shape": each["shape"]}
        | {name: f"{each[name]:,}" for name in ("bars", "combinations", "trades")}
        | {device(each): duration(each["seconds"]), f"{device(each)}, ns": three_digits(each["nanoseconds"])}
        for each in results.records("cliffs/shapes", "gpu-cliffs/shapes")
    ]
    return merged(rows, "shape")


def growth(record: Record) -> float:
    return float(record["after"]["seconds"] / record["before"]["seconds"])


def scaling(results: Results) -> list[Row]:
    return [
        {
            "workload": each["workload"],
            "on": device(each["before"]),
            "from": f"{each['before']['combinations']:,} on {each['before']['bars']:,} bars",
            "ten times the": each["grown"],
            "before": duration(each["before"]["seconds"]),
            "after": duration(each["after"]["seconds"]),
            "time": times(growth(each)),
            "trades": times(each["after"]["trades"] / each["before"]["trades"]),
            f"at most {MOST_GROWTH}x the time": verdict(growth(each) <= MOST_GROWTH),
        }
        for each in results.records("cliffs/scaling", "gpu-cliffs/scaling")
    ]
