"""Sharing a batch of tables among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

LEAST_SHARE = 2048
"""Fewer tables are stepped in about the time that it takes to wake a thread for them."""


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="shelem-tables")


def share_out(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(start, end)` on parts of `range(count)`, on as many threads as pay."""
    parts = min(threads, count // LEAST_SHARE)
    if parts <= 1:
        work(0, count)
        return
    mine, *others = pairwise(count * n // parts for n in range(parts + 1))
    pool = _pool(threads - 1, os.getpid())
    jobs = [pool.submit(work, *part) for part in others]
    try:
        work(*mine)
        for job, part in zip(jobs, others, strict=True):
            if job.cancel():  # its thread has found no free core
                work(*part)
        for job in jobs:
            if not job.cancelled():
                job.result()
    except BaseException:
        wait(jobs)  # after Ctrl-C, nothing may go on writing to the tables
        raise
