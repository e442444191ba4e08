"""Runs the chosen cases, and stores and shows their figures. run.py starts it."""

import importlib
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from engine import EngineError
from equality import MismatchError
from options import ON_REQUEST, PARTS, PUBLISH, parse_options
from parts import Case
from results import STORE, Results, describe_run
from session import Session
from show.pages import publish, report


class Chosen(NamedTuple):
    part: str
    name: str
    measure: Case


def offered_cases(session: Session) -> Iterator[Chosen]:
    usual = (part for part in PARTS if part not in ON_REQUEST and (part != "gpu" or session.has_gpu))
    for part in session.options.parts or usual:
        if part != PUBLISH:
            module = importlib.import_module(f"parts.{part.replace('-', '_')}")
            yield from (Chosen(part, *case) for case in module.cases(session).items())


def chosen_cases(session: Session) -> list[Chosen]:
    only, skip = session.options.only, session.options.skip
    offered = list(offered_cases(session))
    names = dict.fromkeys(case.name for case in offered)
    for name in {*only, *skip} - set(names):
        sys.exit(f"these parts have no case '{name}'; they have {', '.join(names)}")
    return [case for case in offered if case.name in (only or names) and case.name not in skip]


def main() -> None:
    options = parse_options()
    session = Session(options)
    fresh, failures = Results(options.name or "this run"), []
    stored = Results.load(STORE / f"{options.name}.json") if options.name else None
    for part, name, measure in chosen_cases(session):
        started = time.perf_counter()
        try:
            records = measure()
            faults = [record.pop("failure") for record in records if "failure" in record]
        except (EngineError, MismatchError) as error:
            records, faults = [], [error]
        failures += [f"FAILED {part} {name}: {fault}" for fault in faults]
        fresh.put(part, name, describe_run(session), records)
        print(
            f"{part} {name}: {'FAILED' if faults else 'done'} in {time.perf_counter() - started:.0f} s", file=sys.stderr
        )
        if stored:  # after each case, so that a run cut short loses only the last
            stored.cases.update(fresh.cases)
            stored.save(options.out or STORE)
    print(report(fresh))
    if PUBLISH in options.parts or (options.name and not options.out):
        publish([Results.load(path) for path in sorted(STORE.glob("*.json"))])
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
