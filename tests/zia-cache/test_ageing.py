# SPDX-License-Identifier: GPL-2.0-or-later
"""What ageing must not do. test_ram.py shows that it wipes, and test_cost.py when."""

import os
import select
import time
from contextlib import contextmanager

import pytest

from rig import Child, sectors_read
from support.pattern import PAGE, File, checked, libc
from support.shell import wait_until
from support.tracing import TRACING, mount_tracing

pytestmark = pytest.mark.guest


@contextmanager
def counting(function):
    """Gives a function that says how often the kernel has called FUNCTION."""
    mount_tracing()
    (TRACING / "kprobe_events").write_text(f"p:counted {function}")
    (TRACING / "events/kprobes/counted/enable").write_text("1")
    try:
        yield lambda: int((TRACING / "kprobe_profile").read_text().split()[1])
    finally:
        (TRACING / "events/kprobes/counted/enable").write_text("0")
        (TRACING / "kprobe_events").write_text("")


def test_the_delay_is_a_minute_unless_it_is_set(mount):
    mount.unmount()
    checked(libc.mount(bytes(mount.lower), bytes(mount.path), b"zia", 0, None))
    mount.reopen()
    assert mount.status().ttl == 60
    mount.set_ttl(5)
    assert mount.status().ttl == 5


def test_each_block_is_encrypted_once_on_its_way_to_the_disk(mount):
    written, stored = mount.file("written"), mount.file("stored")
    with counting("zia:zia_encrypt_block") as encryptions:
        written.write(1)
        stored.store(2)
        mount.set_ttl(1)
        mount.wait_until_wiped()
        os.sync()
        assert encryptions() == written.pages + stored.pages


def test_an_expired_page_costs_one_decryption_and_no_disk_read(mount, disk):
    file = mount.file("f")
    file.write(1)
    os.sync()
    mount.lock_screen(True)
    mount.lock_screen(False)
    before = sectors_read(disk)
    with counting("zia:zia_decrypt_block") as decryptions:
        for _ in range(3):
            file.read(1, 7, 1)
        assert decryptions() == 1
    assert mount.status().plaintext == PAGE
    assert sectors_read(disk) == before


@pytest.mark.full
def test_a_mount_with_nothing_to_age_does_no_work(make_mount):
    mount = make_mount(ttl=1)

    def is_quiet():
        before = rounds()
        time.sleep(1.2)  # Three rounds and more.
        return rounds() == before

    with counting("zia:age_round") as rounds:
        mount.file("f").write(1)
        mount.wait_until_wiped()
        assert rounds() > 0
        wait_until(is_quiet)


@pytest.mark.parametrize("rounds", [30, pytest.param(200, marks=pytest.mark.full)])
def test_readers_that_race_with_expiry_see_neither_zeros_nor_old_data(make_mount, rounds):
    mount = make_mount(ttl=1)
    fixed = mount.file("fixed")
    fixed.write(1)
    stop, to_stop = os.pipe()

    def repeat(step):
        def run():
            seed = 1
            while not select.select([stop], [], [], 0)[0]:
                step(seed := seed + 1)

        return Child(run)

    def change_and_check(file, change, check):
        return repeat(lambda seed: (change(file, seed), check(file, seed)))

    children = [
        repeat(lambda _: fixed.read(1)),
        repeat(lambda _: fixed.load(1)),
        change_and_check(mount.file("written"), File.write, File.load),
        change_and_check(mount.file("stored"), File.store, File.read),
    ]
    for turn in range(rounds):
        mount.lock_screen(True)
        mount.lock_screen(turn % 4 == 0)
        time.sleep(0.01)
    os.write(to_stop, b".")
    assert [child.status() for child in children] == [0] * len(children)


@pytest.mark.full
def test_readers_that_race_with_truncation_see_data_or_the_end(mount):
    file = mount.file("f")
    data = b"\1" * (file.pages * PAGE)
    stop, to_stop = os.pipe()

    def read():
        while not select.select([stop], [], [], 0)[0]:
            assert b"\0" not in os.pread(file.fd, len(data), 0)

    child = Child(read)
    for turn in range(300):
        os.pwrite(file.fd, data, 0)
        os.ftruncate(file.fd, turn % 3 * PAGE)
    os.write(to_stop, b".")
    assert child.status() == 0
