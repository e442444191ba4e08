"""A machine's stored figures."""

import json
import os
import platform
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from engine import call
from options import BENCH
from session import Session

STORE = BENCH / "results"
# They say where things lie on one machine, and nothing of what was measured.
LOCAL_OPTIONS = ("--driver", "--program", "--work", "--out")

Record = dict[str, Any]


@dataclass
class Results:
    name: str
    cases: dict[str, Record] = field(default_factory=dict)  # by "part/case"; each is from a single run

    @classmethod
    def load(cls, path: Path) -> "Results":
        return cls(path.stem, json.loads(path.read_text()) if path.exists() else {})

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{self.name}.draft"
        draft.write_text(json.dumps(_rounded(self.cases), indent=1) + "\n")
        draft.replace(folder / f"{self.name}.json")

    def put(self, part: str, case: str, run: Record, records: list[Record]) -> None:
        self.cases[f"{part}/{case}"] = run | {"records": records}

    def runs(self, *paths: str) -> list[Record]:
        """A path is "part" or "part/case"."""
        return [run for path in paths for key, run in self.cases.items() if f"{key}/".startswith(f"{path}/")]

    def records(self, *paths: str) -> list[Record]:
        return [record for run in self.runs(*paths) for record in run["records"]]


def _rounded(figures: object) -> object:
    return json.loads(json.dumps(figures), parse_float=lambda text: float(f"{float(text):.5g}"))


def _hardware(session: Session) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    hardware = f"{model[1] if model else platform.machine()}, {session.cores} cores, {platform.system()}"
    if session.has_gpu and shutil.which("nvidia-smi"):
        found = call("nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader")
        name, driver = found.output.split(",")
        hardware += f"; {name}, driver {driver.strip()}"
    return hardware


def _command() -> str:
    words = ["python3", "bench/run.py"]
    typed = iter(part for word in sys.argv[1:] for part in word.split("=", 1))
    for word in typed:
        if word in LOCAL_OPTIONS:
            next(typed)
        else:
            words.append(os.path.basename(word))
    return shlex.join(words)


@cache
def describe_run(session: Session) -> Record:
    return {
        "hardware": _hardware(session),
        "version": call(session.options.program, "--version").output.splitlines()[0],
        "python": platform.python_version(),
        "date": date.today().isoformat(),
        "command": _command(),
    }
