"""The whole command under --backend auto, cpu and cuda, from one combination to a million."""

from functools import partial
from pathlib import Path

from engine import DEFAULT_REPEATS, call
from parts import Case
from results import Record
from session import Session
from suite import WORKLOADS

# Each narrows the million's grid of 100 x 100 windows, 10 stops and 10 targets.
GRIDS = {
    1: ["fast=20", "slow=200", "stop=1", "target=2"],
    100: ["fast=20", "slow=200"],
    10_000: ["fast=20"],
    30_000: ["fast=20..22"],
    100_000: ["fast=20..29"],
    1_000_000: [],
}


def time_grid(program: Path, data: Path, combinations: int) -> Record:
    command = [str(program), "sweep", str(WORKLOADS["million"].path), str(data), "--fee-pct", "0.045", "--top", "1"]
    command += [word for values in GRIDS[combinations] for word in ("--param", values)]
    auto, cpu, cuda = (
        min(call(*command, "--backend", name) for _ in range(DEFAULT_REPEATS)) for name in ("auto", "cpu", "cuda")
    )
    return {
        "data": data.name.partition(".")[0],
        "combinations": combinations,
        "auto, s": auto.seconds,
        "cpu, s": cpu.seconds,
        "cuda, s": cuda.seconds,
        "chosen": "cuda" if "cuda (" in auto.messages.splitlines()[-1] else "cpu",
        "auto over the better": auto.seconds / min(cpu.seconds, cuda.seconds),
    }


def measure(session: Session) -> list[Record]:
    return [time_grid(session.options.program, data, size) for data in session.options.prices for size in GRIDS]


def cases(session: Session) -> dict[str, Case]:
    return {"choice": partial(measure, session)} if session.has_prices("auto") else {}
