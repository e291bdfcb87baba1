# SPDX-License-Identifier: GPL-2.0-or-later
"""All that was synced survives a crash, and fsck finds the rest clean or repairs it."""

import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from load import Load, recover
from support import zia
from support.paths import VM_RUN

CRASH = Path(__file__).with_name("crash")
OVERRUN = 25  # How far a load may get past the point where it is to die.


def live_and_die(disk, seed, point, before):
    """Returns the bytes that the guest found of the life before, and the steps that it ended."""
    limit = point and point + OVERRUN
    command = [VM_RUN, "--disk", disk, CRASH, *map(str, (seed, limit, *before))]
    said = {"found": 0, "ended": 0}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as guest:
        for word, number in map(str.split, guest.stdout):
            said[word] = int(number)
            if word == "ended" and said[word] == point:
                guest.terminate()
    assert said["ended"] >= point and (point or guest.returncode == 0), f"seed {seed}"
    return said["found"], (said["ended"], limit)


@pytest.mark.host
@pytest.mark.full
def test_a_guest_that_is_killed_at_fifty_points(tmp_path):
    def chain(first):
        disk, before, found = tmp_path / str(first), (), []
        for seed in range(first, first + 26):
            point = Random(seed).randrange(60, 160) if seed < first + 25 else 0
            count, before = live_and_die(disk, seed, point, before)
            found.append(count)
        disk.unlink()
        return found[1:]

    with ThreadPoolExecutor(2) as pool:
        found = sum(pool.map(chain, [100, 200]), [])
    assert len(found) == 50
    assert sum(map(bool, found)) > 45


def run_until_stopped(load, folder, point):
    """Returns how many steps ended before the disk was stopped, and how many began."""
    stopping = threading.Event()

    def stop():
        time.sleep(Random(point).random() / 100)
        stopping.set()
        zia.cut_power(folder)

    stopper, ended = threading.Thread(target=stop), 0
    try:
        for step in range(point + OVERRUN):
            if step == point:
                stopper.start()
            load.plan()()
            ended += not stopping.is_set()
    except OSError:
        if not stopping.is_set():
            raise
    stopper.join()
    return ended, point + OVERRUN


@pytest.mark.guest
@pytest.mark.parametrize(
    ("kind", "crashes"), [("ext4", 1), pytest.param("xfs", 3, marks=pytest.mark.full)]
)
def test_a_lower_file_system_that_is_stopped_dead(kind, crashes):
    """The same load, in one boot: the lower file system drops all that it has not written."""
    found = 0
    with zia.lower_file_system(kind, device=zia.DISK) as folder, zia.volume_in(folder) as volume:
        for seed in range(crashes):
            (volume.path / str(seed)).mkdir()
            os.sync()
            load = Load(volume.path / str(seed), seed)
            progress = run_until_stopped(load, folder, Random(seed).randrange(60, 120))
            volume.unmount()
            zia.run("umount", folder)
            zia.run("mount", "-t", kind, zia.DISK, folder)
            volume.mount()
            found += recover(volume, seed, *progress)
    assert found > 0


@pytest.mark.host
def test_the_check_notices_a_lost_byte_and_a_lost_name(tmp_path):
    load = Load(tmp_path, 1)
    while not any(node.intact for node in load.files):
        load.plan()()
    assert load.check() > 0
    node = next(node for node in load.files if node.intact)
    data = bytearray(load.path(node).read_bytes())
    data[node.intact[0].start] ^= 1
    load.path(node).write_bytes(data)
    with pytest.raises(AssertionError, match="differs"):
        load.check()
    load.path(node).unlink()
    with pytest.raises(AssertionError, match="not once"):
        load.check()
