"""A job's progress on standard error: bars on a terminal, and a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from compoundry.pipelines.execution.ledger import Standing

Show = Callable[[Sequence[Standing]], None]
LINE_SECONDS = 30.0


def display() -> AbstractContextManager[Show]:
    return _bars() if sys.stderr.isatty() else nullcontext(_Lines().show)


def _count(standing: Standing) -> str:
    return f"{int(standing.done):,}/{standing.total:,}"


class _Lines:
    """One line as each step ends, and one now and then while a step is long."""

    def __init__(self) -> None:
        self._ended: set[str] = set()
        self._last_line = time.monotonic()

    def show(self, standings: Sequence[Standing]) -> None:
        for standing in standings:
            if not standing.total or standing.step in self._ended:
                continue
            if standing.done == standing.total:
                self._ended.add(standing.step)
                self._print(f"{standing.step}: done")
            elif time.monotonic() - self._last_line >= LINE_SECONDS:
                self._print(f"{standing.step}: {_count(standing)}")

    def _print(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)
        self._last_line = time.monotonic()


@contextmanager
def _bars() -> Iterator[Show]:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        console=Console(stderr=True),
        refresh_per_second=4,
        speed_estimate_period=300,
        redirect_stdout=False,
    )
    tasks: dict[str, progress.TaskID] = {}
    totals: dict[str, int] = {}

    def show(standings: Sequence[Standing]) -> None:
        for standing in standings:
            step, done, total = standing
            if not total:
                continue
            # A lone call that counted for itself keeps its own units once it is done.
            totals[step] = max(total, totals.get(step, 0))
            share = done / total
            if step not in tasks:
                tasks[step] = bars.add_task(step, total=1, count="")
            count = _count(Standing(step, totals[step] if share == 1 else done, totals[step]))
            bars.update(tasks[step], completed=share, count=count)

    with bars:
        bars.console.show_cursor()  # or a killed run would leave it hidden
        yield show
