# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the jobs of work.c."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from support.paths import BUILD

BLOCK = 4096
MIB = 1 << 20
WORK: list[str | Path] = [BUILD / "tests/bench/files/work"]


class Cost(NamedTuple):
    """Of the whole guest."""

    instructions: int
    bytes_read: int


def cost_of(folder: Path, job: str, *words: object, may_idle: bool = False) -> Cost:
    """An idle guest's clock jumps, so a job that waits has met a timeout or a file of the host."""
    output = subprocess.check_output([*WORK, job, *map(str, words)], cwd=folder)
    elapsed, idle, kib = map(int, output.split()[-3:])
    if idle > elapsed / 100 and not may_idle:
        raise AssertionError(f"'{job}' in {folder} was idle for {idle} ns of {elapsed}")
    return Cost(elapsed - idle, kib << 10)


def cold(cost: Cost, least: int) -> Cost:
    if cost.bytes_read < least:
        raise AssertionError(f"only {cost.bytes_read} bytes came from the disk, and not {least}")
    return cost


def warm(cost: Cost) -> Cost:
    if cost.bytes_read:
        raise AssertionError(f"{cost.bytes_read} bytes were not cached")
    return cost
