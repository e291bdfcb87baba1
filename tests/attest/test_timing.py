# SPDX-License-Identifier: GPL-2.0-or-later
"""Deadlines and costs. A nanosecond here is an instruction, the token's and the relay's too."""

import mmap
import os
import signal
import time
from pathlib import Path

import pytest

from support.shell import children, wait_until
from support.zia import run

pytestmark = pytest.mark.icount

SECOND = 10**9
BLOCK = bytes(range(256)) * 256
FILE_SIZE = 16 << 20


@pytest.fixture
def file(laptop):
    """On the trusted volume, at a period of 1 s. A call that would wait raises instead."""
    laptop.make_good(period=1)
    fd = os.open(laptop.trusted / "bulk", os.O_RDWR | os.O_CREAT)
    os.set_blocking(fd, False)
    write_all(fd)
    yield fd
    os.close(fd)


def write_all(fd):
    for offset in range(0, FILE_SIZE, len(BLOCK)):
        assert os.pwrite(fd, BLOCK, offset) == len(BLOCK)
    os.fsync(fd)


def read_all(fd):
    """Without its plaintext in the cache, so that each page is decrypted."""
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    for offset in range(0, FILE_SIZE, len(BLOCK)):
        assert len(os.pread(fd, len(BLOCK), offset)) == len(BLOCK)


def time_to_lock(fd):
    start = time.monotonic_ns()
    with pytest.raises(BlockingIOError):
        while time.monotonic_ns() < start + 10 * SECOND:
            os.pread(fd, 1, 0)
            time.sleep(0.01)
    return time.monotonic_ns() - start


@pytest.mark.parametrize("agent", ["reports it", "is silenced"])
def test_an_unapproved_program_locks_within_the_period_and_two_seconds(laptop, file, agent):
    program = laptop.new_program(Path("/run/unapproved"))
    (laptop.untrusted / "open").write_text("still")
    (keeper,) = children(laptop.agent.pid)
    start = time.monotonic_ns()
    if agent == "is silenced":
        os.kill(keeper, signal.SIGSTOP)
    run(program)
    refused = time.monotonic_ns() - start + time_to_lock(file)
    wait_until(laptop.is_locked)
    secured = time.monotonic_ns() - start
    os.kill(keeper, signal.SIGCONT)

    print(f"\nThe agent {agent}: refused after {refused:,}, secured after {secured:,}")
    assert secured < 3 * SECOND
    assert (laptop.untrusted / "open").read_text() == "still"


def run_time(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])


def cost_of(work, fd, rounds):
    start = time.monotonic_ns()
    for _ in range(rounds):
        work(fd)
    return time.monotonic_ns() - start


@pytest.mark.parametrize("work", [read_all, write_all])
def test_bulk_io_never_stalls_and_costs_at_most_a_hundredth_more(laptop, file, work):
    rounds = 2 * SECOND // cost_of(work, file, 1) + 1
    pids = {"agent": min(children(laptop.agent.pid)), "token": laptop.token.pid}
    before, requests = {name: run_time(pid) for name, pid in pids.items()}, laptop.view.requests
    attested = cost_of(work, file, rounds)
    refreshes = (laptop.view.requests - requests) / 2
    shares = {name: round((run_time(pid) - before[name]) / refreshes) for name, pid in pids.items()}
    assert refreshes >= attested // (SECOND // 2)

    # The same file, under one quote that outlasts the run.
    laptop.attest("period", "3600")
    laptop.stop_agent()
    laptop.make_good(period=3600)
    laptop.stop_agent()
    work(file)
    plain = cost_of(work, file, rounds)

    print(f"\n{work.__name__}: {plain:,} alone, {attested:,} attested: {attested / plain - 1:.2%}")
    print(f"One refresh, by process: {shares}")
    assert attested <= 1.01 * plain


def test_a_long_log_costs_nothing_once_it_is_sent(laptop):
    count = 2000
    laptop.stop_agent()
    for number in range(count):
        with open(os.memfd_create("code"), "wb", buffering=0) as code:
            code.write(b"%d" % number)
            reader = os.open(f"/proc/self/fd/{code.fileno()}", os.O_RDONLY)
        mmap.mmap(reader, 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC).close()
        os.close(reader)
    laptop.attest("period", "1")
    laptop.approve_all()

    start = time.monotonic_ns()
    laptop.start_agent()
    wait_until(laptop.is_leased)
    print(f"\nFrom starting the agent to a lease, {count} entries: {time.monotonic_ns() - start:,}")
    laptop.wait_for("good")
    assert laptop.verdict()["entries"] > count

    requests = laptop.view.requests
    for _ in range(20):
        time.sleep(0.1)
        assert laptop.is_leased()
    assert laptop.view.requests - requests <= 2 * 5
