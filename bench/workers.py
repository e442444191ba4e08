"""A process in each environment, kept for the whole run, since some peers compile for many seconds."""

import hashlib
import os
import pickle
import subprocess
from functools import cache
from typing import Any

from engine import EngineError
from environments import CURRENT, Environment, install
from options import BENCH
from session import Session


class Worker:
    def __init__(self, environment: Environment, session: Session) -> None:
        self.environment = environment
        # numba's cache misses a change in a function that is called from another file.
        sources = b"".join(path.read_bytes() for path in sorted((BENCH / "peers").glob("*.py")))
        compiled = session.options.work / "numba" / environment.name / hashlib.sha256(sources).hexdigest()[:12]
        threads = str(session.options.rival_threads)
        variables = {"NUMBA_CACHE_DIR": str(compiled), "RAYON_NUM_THREADS": threads, "RAPTORBT_NO_VERSION_CHECK": "1"}
        self._process = subprocess.Popen(
            [environment.python, BENCH / "worker.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
        )

    def call(self, function: str, *arguments: object) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            answer = pickle.load(answers)
        except (BrokenPipeError, EOFError) as error:
            raise EngineError(f"the peers' process in the environment '{self.environment.name}' died") from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def version(self, package: str) -> str | None:
        found: str | None = self.call("worker.installed_version", package)
        return found


@cache
def _worker(name: str | None, session: Session) -> Worker:
    return Worker(install(name, session.options.work) if name else CURRENT, session)


def workers(session: Session, *environments: str) -> list[Worker]:
    return [_worker(None, session)] if session.options.no_install else [_worker(name, session) for name in environments]
