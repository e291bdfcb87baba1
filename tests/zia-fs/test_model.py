# SPDX-License-Identifier: GPL-2.0-or-later
"""zia against ext4, while the token comes and goes and memory is short."""

import itertools
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from operations import Tree
from support import zia
from support.trees import everything

pytestmark = pytest.mark.guest

GROUPS = Path("/sys/fs/cgroup")


@pytest.fixture(scope="module")
def ext4():
    with zia.lower_file_system("ext4") as folder:
        yield folder


@contextmanager
def short_of_memory(mib):
    """Limits what this process is charged from now on, and checks that the limit bit."""
    (GROUPS / "cgroup.subtree_control").write_text("+memory")
    group = Path(tempfile.mkdtemp(dir=GROUPS))
    (group / "memory.high").write_text(f"{mib}M")
    (group / "cgroup.procs").write_text(str(os.getpid()))
    try:
        yield
        counts = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        assert int(counts["pgsteal"]) > 0
    finally:
        (GROUPS / "cgroup.procs").write_text(str(os.getpid()))


def answers(root, seed, steps, between=lambda _: None):
    tree = Tree(root, seed)
    try:
        return [between(step) or tree.step() for step in range(steps)]
    finally:
        tree.finish()


def compare(volume, here, ext4, seed, steps, between):
    model = ext4 / f"{volume.kind}-{volume.version}-{seed}"
    model.mkdir()
    expected = answers(model, seed, steps)
    # With no swap, tmpfs can give nothing back.
    with nullcontext() if volume.kind == "tmpfs" else short_of_memory(6):
        got = answers(here, seed, steps, between)
    for step, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        assert ours == theirs, f"step {step}"
    assert everything(here, times=False) == everything(model, times=False)
    volume.remount()
    assert everything(here, times=False) == everything(model, times=False)


def leave_and_return(volume):
    with volume.away():
        pass


def test_departures_between_operations(volume, here, ext4):
    def between(step):
        if step % 500 == 250:
            leave_and_return(volume)

    compare(volume, here, ext4, 1, 1000, between)


@pytest.mark.full
@pytest.mark.parametrize("volume", ["ext4"], indirect=True)
@pytest.mark.parametrize(("seed", "ttl"), [(2, 60), (3, 0)])
def test_departures_in_the_middle_of_operations(volume, here, ext4, seed, ttl):
    """Every so often another thread locks and unlocks, while the operations go on."""
    volume.remount(f"plaintext_ttl={ttl}")
    due, ended = threading.Semaphore(0), threading.Event()

    def disturb():
        for turn in itertools.count():
            due.acquire()
            if ended.is_set():
                return turn
            zia.run("sh", "-c", "zia lock && zia unlock")
            Path("/proc/sys/vm/drop_caches").write_text(str(1 + turn % 3))
        return None

    def between(step):
        if step % 400 == 100:
            due.release()

    with ThreadPoolExecutor() as pool:
        departures = pool.submit(disturb)
        try:
            compare(volume, here, ext4, seed, 2500, between)
        finally:
            ended.set()
            due.release()
    assert departures.result() > 0
