"""Running a contest's batches: on several processes, with a progress bar and records."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, nullcontext

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ..errors import whole_number
from ..formats.files import written_whole
from .arena import Arena, Contest, Round, Tally
from .schedule import Schedule

MAX_WORKERS = 1024
LOG_SECONDS = 30
BATCH_DEALS, BATCH_DUPLICATES = 512, 4096
SMALL_BATCHES = 100
"""How many batches a run has if some bot takes its positions one at a time."""

_contest: Contest  # in a worker


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def split_numbers(contest: Contest, duplicates_each: int) -> list[range]:
    """The deals of each batch. Bots are seeded by batch, so the workers must have no say here."""
    count = contest.schedule.count
    size = min(BATCH_DEALS, max(1, BATCH_DUPLICATES // duplicates_each))
    if not all(entrant.is_batched for entrant in contest.entrants):
        size = min(size, math.ceil(count / SMALL_BATCHES))
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def _end_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _start_worker(contest: bytes) -> None:
    global _contest
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.stdout = sys.stderr
    _contest = pickle.loads(contest)


def _play(batch: Round) -> Tally:
    return Arena(_contest, batch).play()


def _in_workers(
    contest: Contest, batches: Iterable[Round], workers: int
) -> Generator[Tally, None, None]:
    try:
        pickled = pickle.dumps(contest)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ValueError(
            f"a bot cannot be sent to other processes ({error}). "
            "Name it as package.module:factory, or use one worker."
        ) from error
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (pickled,))
    pending: deque[Future[Tally]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_play, batch))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError(
            "a worker process died. A script that uses workers needs an "
            '`if __name__ == "__main__":` guard; otherwise try one worker to see the cause.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _progress(schedule: Schedule) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line now and then."""
    console, told = Console(stderr=True), time.monotonic()

    def tell(done: int) -> None:
        nonlocal told
        if time.monotonic() > told + LOG_SECONDS:
            told = time.monotonic()
            print(f"{done:,} of {schedule.count:,} {schedule.unit}", file=sys.stderr)

    if not console.is_terminal:
        yield tell
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(schedule.unit, total=schedule.count)
        yield lambda done: bar.update(task, completed=done)


def run_contest(
    contest: Contest,
    spans: list[range],
    make_batch: Callable[[range], Round],
    *,
    workers: int,
    records: str | os.PathLike[str] | None,
    progress: bool,
) -> Tally:
    """Play a batch for each span of deals, and add up their outcomes in order."""
    workers = min(whole_number("workers", workers, 1, MAX_WORKERS), len(spans))
    batches = map(make_batch, spans)
    if workers == 1:
        outcomes = (Arena(contest, batch).play() for batch in batches)
    else:
        outcomes = _in_workers(contest, batches, workers)
    with (
        closing(outcomes),
        nullcontext() if records is None else written_whole(records) as file,
        _progress(contest.schedule) if progress else nullcontext() as show,
    ):
        for span, outcome in zip(spans, outcomes, strict=True):
            if span.start == 0:
                total = outcome
            else:
                total.add(outcome)
            if file:
                file.writelines(record + "\n" for record in outcome.records)
            if show:
                show(span.stop)
    return total
