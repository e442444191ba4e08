"""The search for cliffs, on the GPU."""

from parts import Case, cliffs
from session import Session


def cases(session: Session) -> dict[str, Case]:
    return cliffs.cases(session, "cuda")
