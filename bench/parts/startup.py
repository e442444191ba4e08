"""The README's first sweep, as a whole process."""

import re
import shlex
import statistics
from functools import partial

from engine import EngineError, call
from options import ROOT
from parts import Case
from results import Record
from session import Session

REPEATS = 21


def first_sweep(session: Session) -> tuple[str, list[str]]:
    """As the README writes it, and as arguments that run here."""
    readme = (ROOT / "README.md").read_text()
    line = re.search(r"^(?:\$ )?\S*backsweep (sweep [^#\n]*)", readme, re.MULTILINE)
    if not line:
        raise EngineError("README.md has no line that starts a sweep")
    verb, strategy, *rest = shlex.split(line[1])
    if shown := re.search(rf"^\$ cat {re.escape(strategy)}\n(.*?)^\$ ", readme, re.MULTILINE | re.DOTALL):
        path = session.options.work / strategy
        path.write_text(shown[1])
        strategy = str(path)
    return line[1].strip(), [verb, strategy, *rest]


def measure(session: Session) -> list[Record]:
    def time_process(shown: str, *arguments: str) -> Record:
        seconds = [call(session.options.program, *arguments).seconds for _ in range(REPEATS)]
        return {"command": f"backsweep {shown}", "seconds": min(seconds), "median_seconds": statistics.median(seconds)}

    shown, arguments = first_sweep(session)
    call(session.options.program, *arguments, "--verify", "3")
    return [time_process(shown, *arguments), time_process("--version", "--version")]


def cases(session: Session) -> dict[str, Case]:
    return {"readme": partial(measure, session)}
