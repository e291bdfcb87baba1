# SPDX-License-Identifier: GPL-2.0-or-later
"""Goes with clock.c."""

from collections.abc import Callable
from pathlib import Path


def prepare() -> None:
    """Lets any user read the idle time."""
    Path("/proc/timer_list").chmod(0o444)


def least(measure: Callable[[], int], tries: int = 3) -> int:
    """The guest's own chores, and a program's first start, only ever add to a reading."""
    return min(measure() for _ in range(tries))
