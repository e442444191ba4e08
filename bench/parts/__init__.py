"""A part is a module with `cases(session) -> dict[str, Case]`. A rerun of a case replaces its stored records."""

from collections.abc import Callable

from results import Record

Case = Callable[[], list[Record]]
