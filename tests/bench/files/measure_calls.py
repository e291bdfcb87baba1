# SPDX-License-Identifier: GPL-2.0-or-later
"""One large file, and many small directories, on zia and on its peers."""

import platform

from support.figures import Quantity, Version, emit
from support.zia import run
from systems import Ext4, Zia, compare
from work import BLOCK, MIB, Cost, cold, cost_of, warm

SIZE = 32 * MIB
DIRECTORIES = 1000

WRITE, COLD_READ, REREAD = "Write 32 MiB, fsync", "Cold read of 32 MiB", "Cached reread"
MAKE, SCAN = "Make 1,000 directories", "Cold scan of 1,000 directories"
MAKE_FULL, SCAN_FULL = "Make them, with 1 KiB files", "Cold scan, reading those files"
FULL_SIZE = 1024
BASELINES = {WRITE: "fscrypt", COLD_READ: "fscrypt"}


def bulk(system: Ext4) -> dict[str, Cost]:
    costs = {WRITE: cost_of(system.path, "write", SIZE // BLOCK)}
    system.forget()
    costs[COLD_READ] = cold(cost_of(system.path, "read", SIZE // BLOCK), SIZE)
    costs[REREAD] = warm(cost_of(system.path, "read", SIZE // BLOCK))
    return costs


def scan(system: Ext4, name: str, size: int) -> Cost:
    return cold(cost_of(system.path / name, "scan", DIRECTORIES, size), DIRECTORIES * BLOCK)


def counted_scan(system: Zia) -> Cost:
    """A request goes in one flight and is answered in one, unless it has to be sent again."""
    if system.status()["cached_keys"]:
        raise AssertionError("a key is cached before the scan")
    retries = system.session().retries
    cost = scan(system, "empty", 0)
    status = system.status()
    if status["cached_keys"] < DIRECTORIES:
        raise AssertionError("the scan has not fetched every key")
    trips = status["round_trips"] + system.session().retries - retries
    emit(Quantity("Cold scan of 1,000 directories", trips, "round trips"))
    return cost


def directories(system: Ext4) -> dict[str, Cost]:
    costs = {}
    for work, name, size in ((MAKE, "empty", 0), (MAKE_FULL, "full", FULL_SIZE)):
        (system.path / name).mkdir()
        costs[work] = cost_of(system.path / name, "directories", DIRECTORIES, size)
    system.forget()
    costs[SCAN] = counted_scan(system) if isinstance(system, Zia) else scan(system, "empty", 0)
    system.forget()
    costs[SCAN_FULL] = scan(system, "full", FULL_SIZE)
    return costs


def measure(system: Ext4) -> dict[str, float]:
    costs = bulk(system) | directories(system)
    return {work: cost.instructions for work, cost in costs.items()}


if __name__ == "__main__":
    compare(measure, BASELINES)
    emit(Version("Linux", platform.release()))
    emit(Version("gocryptfs", run("gocryptfs", "-version").split()[1].rstrip(";")))
