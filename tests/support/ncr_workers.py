# SPDX-License-Identifier: GPL-2.0-or-later
"""Processes whose place in the kernel a test can watch."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def worker(work: Callable[[], object]) -> Iterator[int]:
    """Repeats the work in a child until the block ends, and then kills it.

    The child shares our one CPU and yields it to us, so it stands still unless we sleep.
    """
    cpus, policy = os.sched_getaffinity(0), os.sched_getscheduler(0)
    priority = os.sched_getparam(0)
    os.sched_setaffinity(0, {min(cpus)})
    os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    child = os.fork()
    if not child:
        try:
            while True:
                work()
        finally:
            os._exit(1)
    try:
        yield child
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.sched_setscheduler(0, policy, priority)
        os.sched_setaffinity(0, cpus)


def runs_in(pid: int, function: str) -> bool:
    """Whether it is inside that kernel function, and not asleep there."""
    state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    return state == "R" and function in Path(f"/proc/{pid}/stack").read_text()
