# SPDX-License-Identifier: GPL-2.0-or-later
"""Large calls, random access and small commits: their instructions, writes and flushes."""

from collections.abc import Callable, Iterator
from pathlib import Path

from support.figures import Comparison, emit
from systems import LOOP_DISK, SYSTEMS, Ext4, Gocryptfs, Zia, compare, on_new_disk
from work import BLOCK, MIB, Cost, cold, cost_of

SIZE, TOUCHED, COMMITS = 32 * MIB, 2048, 500

WRITE, READ = "Write 32 MiB in 1 MiB calls, fsync", "Cold read of it in 1 MiB calls"
PICK, OVERWRITE = "2,048 cold random 4 KiB reads", "2,048 random 4 KiB overwrites, fsync"
APPEND, SQLITE = "500 appends of 100 bytes, each with fsync", "500 commits of SQLite"
JOBS: dict[str, tuple[object, ...]] = {
    WRITE: ("write-large", SIZE // MIB),
    READ: ("read-large", SIZE // MIB),
    PICK: ("read-random", TOUCHED, SIZE // BLOCK),
    OVERWRITE: ("write-random", TOUCHED, SIZE // BLOCK),
    APPEND: ("append", COMMITS),
    SQLITE: ("commit", COMMITS),
}
LEAST_READ = {READ: SIZE, PICK: TOUCHED * BLOCK}
# Fields of a disk's stat file.
COUNTERS = {"disk writes": 4, "flushes": 15}


def jobs(system: Ext4) -> Iterator[tuple[str, Callable[..., Cost]]]:
    for work, (job, *numbers) in JOBS.items():
        system.forget()
        yield work, lambda j=job, n=numbers, **more: cost_of(system.path, str(j), *n, **more)


def instructions(system: Ext4) -> dict[str, float]:
    cost_of(system.path, "commit", 1, may_idle=True)
    (system.path / "database").unlink()
    # gocryptfs is now and then idle for 2%, which is taken off.
    may_idle = isinstance(system, Gocryptfs)
    return {
        work: cold(run(may_idle=may_idle), LEAST_READ.get(work, 0)).instructions
        for work, run in jobs(system)
    }


def disk_counters() -> list[int]:
    return list(map(int, Path("/sys/block", Path(LOOP_DISK).name, "stat").read_text().split()))


def requests(system: Ext4) -> dict[tuple[str, str], int]:
    """A RAM disk keeps no counts and has no cache to flush, so this has a loop device over it."""
    counts: dict[tuple[str, str], int] = {}
    with on_new_disk(system, LOOP_DISK):
        for work, run in jobs(system):
            before = disk_counters()
            run(may_idle=True)
            after = disk_counters()
            if work not in LEAST_READ:
                counts |= {(work, unit): after[i] - before[i] for unit, i in COUNTERS.items()}
    return counts


def main() -> None:
    compare(instructions, dict.fromkeys(JOBS, "fscrypt"))
    peers = {system.name: requests(system) for system in SYSTEMS[1:]}
    for (work, unit), ours in peers.pop(Zia.name).items():
        emit(Comparison(work, ours, {name: peers[name][work, unit] for name in peers}, unit))


if __name__ == "__main__":
    main()
