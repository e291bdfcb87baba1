# SPDX-License-Identifier: GPL-2.0-or-later
"""Damage to a lower file is an error, to the mount and to the tools, and the rest still reads."""

import errno
import fcntl
import json
import mmap
import os
import re
import signal
import subprocess
import sys

import pytest

from support import keksets
from support.ncr_ioctl import N, refused
from support.shell import wait_until
from support.trees import flip, overwrite
from support.zia import local_key, punch_hole, run
from support.zia_mount import KekSet, opened, zia
from support.zia_tags import (
    BLOCK,
    DIRECT,
    FANOUT,
    NO_END,
    ROOT,
    SECOND,
    STATE,
    THIRD,
    mark_of,
    offset_of,
    state,
    tag_of,
)

# Blocks with data: on both sides of each edge of the tree. The last is the file's partial one.
USED = [0, 1, 2, DIRECT - 1, DIRECT, SECOND - 1, SECOND, SECOND + FANOUT, SECOND + FANOUT + 1]
LAST = USED[-1]
SIZE = LAST * BLOCK + 1000
DATA = {index: os.urandom(min(BLOCK, SIZE - index * BLOCK)) for index in USED}
PROBED = [*USED, 3, DIRECT + 1]


def punch(path, start, length):
    with opened(path, os.O_RDWR) as fd:
        punch_hole(fd, start, start + length)


def block_of(lower, index):
    with opened(lower) as fd:
        return os.pread(fd, BLOCK, offset_of(index))


def make(vol, name):
    with opened(vol / name, os.O_WRONLY | os.O_CREAT) as fd:
        for index, data in DATA.items():
            os.pwrite(fd, data, index * BLOCK)
    return vol.below(name)


def unreadable(path):
    """Every block that does read is right."""
    bad = set()
    with opened(path) as fd:
        for index in PROBED:
            wanted = DATA.get(index, bytes(BLOCK))
            try:
                assert os.pread(fd, BLOCK, index * BLOCK) == wanted
            except OSError as error:
                if error.errno != errno.EIO:
                    raise
                bad.add(index)
    return bad


def reported(said):
    """The probed blocks in the ranges that a tool names."""
    texts = [each["text"] for each in json.loads(said.stdout)["findings"] if each["path"] == "file"]
    ranges = re.findall(r"^its bytes (\d+) to (\d+) are damaged", "\n".join(texts), re.MULTILINE)
    return {i for i in PROBED for a, b in ranges if int(a) <= i * BLOCK <= int(b)}


@pytest.fixture
def vol(make_mount, ncr):
    """Under a key that the tools can be given."""
    secret = local_key().secret
    handle = ncr.secret(N.TYPE_AES, secret, 0, purpose=N.PURPOSE_DIRECTORY)
    return make_mount(KekSet({keksets.local_ref(secret): secret}, (ncr.fd, handle)))


def key_of(vol, lower):
    with opened(lower) as fd:
        head = os.read(fd, 60)
    return keksets.tag_key(keksets.unwrap(vol.set.secret, head[4:44]), head[44:])


def offline(command, vol, *words):
    return zia(command, vol.lower, *words, "--backups", local_key().backup, "--json")


def zero_with_tag(lower, _):
    overwrite(lower, offset_of(SECOND), bytes(BLOCK))
    overwrite(lower, offset_of(SECOND) - BLOCK, bytes(16))


def swap(lower, _):
    one, two = block_of(lower, 1), block_of(lower, 2)
    overwrite(lower, offset_of(1), two)
    overwrite(lower, offset_of(2), one)


# What is done, and the blocks that are lost by it.
DAMAGE = {
    "changed": (lambda lower, _: flip(lower, offset_of(DIRECT) + 77), {DIRECT}),
    "last changed": (lambda lower, _: flip(lower, offset_of(LAST) + 999), {LAST}),
    "zeroed": (lambda lower, _: overwrite(lower, offset_of(1), bytes(BLOCK)), {1}),
    "end zeroed": (lambda lower, _: overwrite(lower, offset_of(2) - 16, bytes(16)), {1}),
    "punched": (lambda lower, _: punch(lower, offset_of(SECOND), BLOCK), {SECOND}),
    "hole filled": (lambda lower, _: overwrite(lower, offset_of(3), block_of(lower, 2)), {3}),
    "moved": (swap, {1, 2}),
    "another's": (lambda lower, other: overwrite(lower, BLOCK, block_of(other, 0)), {0}),
    "zeroed with its tag": (zero_with_tag, {SECOND}),
    "node punched": (
        lambda lower, _: punch(lower, offset_of(DIRECT) - BLOCK, (FANOUT + 1) * BLOCK),
        {DIRECT, DIRECT + 1, SECOND - 1},
    ),
    "cut at a block": (lambda lower, _: os.truncate(lower, offset_of(LAST)), {LAST}),
    "cut to its header": (lambda lower, _: os.truncate(lower, BLOCK), set(PROBED)),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_costs_only_its_own_blocks(vol, tmp_path, kind):
    damage, lost = DAMAGE[kind]
    lower, other = make(vol, "file"), make(vol, "other")
    with vol.unmounted():
        damage(lower, other)
        saved = offline("recover", vol, tmp_path / "saved")
    assert (unreadable(vol / "file"), unreadable(vol / "other")) == (lost, set())
    # Holes that were cut off are still known to be holes.
    assert (saved.returncode, reported(saved) - {3, DIRECT + 1}) == (1, lost - {3, DIRECT + 1})
    whole = b"".join(DATA.get(i, bytes(BLOCK)) for i in range(LAST + 1))
    left = bytearray(whole)
    for index in lost:
        left[index * BLOCK : (index + 1) * BLOCK] = bytes(len(DATA.get(index, bytes(BLOCK))))
    assert (tmp_path / "saved/file").read_bytes() == left
    assert (tmp_path / "saved/other").read_bytes() == whole


def test_fsck_names_each_range_when_asked_to_read_contents(vol):
    lower = make(vol, "file")
    vol.remount()
    assert zia("fsck", vol.path, "--contents").returncode == 0
    assert offline("fsck", vol, "--contents").returncode == 0
    with vol.unmounted():
        swap(lower, None)
        punch(lower, offset_of(SECOND), BLOCK)
    assert offline("fsck", vol).returncode == 0
    for said in offline("fsck", vol, "--contents"), zia("fsck", vol.path, "--contents", "--json"):
        assert (said.returncode, reported(said)) == (1, {1, 2, SECOND})


@pytest.mark.parametrize("change", [-17, -1, 1, 16, BLOCK, 1 << 30])
def test_a_wrong_length_is_met_before_the_end_and_can_be_cut_off(vol, change):
    (vol / "file").write_bytes(DATA[0] + DATA[LAST])
    lower = vol.below("file")
    with vol.unmounted():
        os.truncate(lower, lower.stat().st_size + change)
        assert offline("fsck", vol, "--contents").returncode == 1
    with opened(vol / "file", os.O_RDWR) as fd:
        assert os.read(fd, 2 * BLOCK) == DATA[0]
        with refused(errno.EIO):
            os.read(fd, 1)
        with refused(errno.EIO):
            os.pwrite(fd, b"x", 0)
        os.ftruncate(fd, BLOCK)
        os.pwrite(fd, b"more", BLOCK)
    vol.remount()
    assert (vol / "file").read_bytes() == DATA[0] + b"more"


def test_nothing_passes_damage_on_as_good(vol, ncr):
    """Not a mapping, a copy that skips holes, a change beside it, or a rekey."""
    lower = make(vol, "file")
    with vol.unmounted():
        punch(lower, offset_of(SECOND), BLOCK)
        flip(lower, offset_of(1))
    script = "import mmap; print(mmap.mmap(0, 0, prot=1)[0]); mmap.mmap(0, 0, prot=1)[4096]"
    with opened(vol / "file", os.O_RDWR) as fd:
        mapper = subprocess.run([sys.executable, "-uSc", script], stdin=fd, capture_output=True)
        assert (mapper.returncode, int(mapper.stdout)) == (-signal.SIGBUS, DATA[0][0])
        assert os.lseek(fd, (SECOND - 1) * BLOCK, os.SEEK_HOLE) == (SECOND + 1) * BLOCK
        assert os.lseek(fd, SECOND * BLOCK, os.SEEK_DATA) == SECOND * BLOCK
        with refused(errno.EIO):
            os.pwrite(fd, b"x", BLOCK + 5)
        with refused(errno.EIO):
            os.ftruncate(fd, BLOCK + 5)
        os.pwrite(fd, DATA[0], 0)
        os.pwrite(fd, DATA[2], 2 * BLOCK)
    vol.remount()
    assert unreadable(vol / "file") == {1, SECOND}
    with refused(errno.EIO):
        KekSet.of_local_key(ncr).take(vol.path)
    with opened(vol / "file", os.O_WRONLY) as fd:
        for index in 1, SECOND:
            os.pwrite(fd, DATA[index], index * BLOCK)
    assert unreadable(vol / "file") == set()


def test_an_older_block_does_not_pass_with_its_older_tag(vol):
    lower = make(vol, "file")
    vol.remount()
    start = offset_of(SECOND) - 2 * BLOCK
    with opened(lower) as fd:
        older = os.pread(fd, 3 * BLOCK, start)
    overwrite(vol / "file", SECOND * BLOCK, b"newer")
    with vol.unmounted():
        overwrite(lower, start, older)
    assert SECOND in unreadable(vol / "file")


def test_it_is_logged_and_is_caught_while_mounted(vol):
    lower = make(vol, "file")
    flip(lower, offset_of(2))
    line = f"inode {lower.stat().st_ino}: its contents are damaged at byte {2 * BLOCK}"
    with opened(vol / "file") as fd:
        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    wait_until(lambda: unreadable(vol / "file") == {2} and line in run("dmesg"))


@pytest.mark.parametrize("offset", [STATE, STATE + 16, STATE + 32, ROOT])
def test_a_changed_state_opens_nothing_and_recover_saves_what_has_a_good_tag(vol, tmp_path, offset):
    (vol / "file").write_bytes(DATA[0] + DATA[1])
    lower = vol.below("file")
    with vol.unmounted():
        flip(lower, offset)
        assert offline("recover", vol, tmp_path / "saved").returncode == 1
    with refused(errno.EIO):
        (vol / "file").read_bytes()
    first = bytes(BLOCK) if offset == ROOT else DATA[0]
    assert (tmp_path / "saved/file").read_bytes() == first + DATA[1]


@pytest.mark.parametrize(
    "fields", [(2**63, 0, 1), (2**62, 0, NO_END), (BLOCK, 2, NO_END), (BLOCK, 0, 2), (BLOCK, 1, 1)]
)
def test_a_member_cannot_forge_a_state_that_makes_no_sense(vol, fields):
    (vol / "file").write_bytes(DATA[0])
    lower = vol.below("file")
    with vol.unmounted():
        overwrite(lower, STATE, state(key_of(vol, lower), *fields))
    with refused(errno.EIO):
        (vol / "file").read_bytes()


def test_the_tags_are_as_the_format_says(vol):
    overwrite_at = (0, DIRECT, THIRD)
    with opened(vol / "file", os.O_WRONLY | os.O_CREAT) as fd:
        for index in overwrite_at:
            os.pwrite(fd, DATA[0][:32], index * BLOCK)
    lower = vol.below("file")
    vol.unmount()
    key, root = key_of(vol, lower), bytearray(16 * (DIRECT + 3))
    with opened(lower) as fd:
        slots = (0, DIRECT, DIRECT + 2)
        for index, height, slot in zip(overwrite_at, (0, 1, 3), slots, strict=True):
            tag = tag_of(key, block_of(lower, index), index, 0)
            for level in range(1, height + 1):
                assert os.pread(fd, BLOCK, offset_of(index) - level * BLOCK) == tag + bytes(4080)
                tag = tag_of(key, tag, index, level)
            root[16 * slot : 16 * slot + 16] = tag
        expected = state(key, THIRD * BLOCK + 32, 0, 0, bytes(root))
        assert os.pread(fd, len(expected), STATE) == expected
    assert lower.stat().st_size == offset_of(THIRD) + 32


def test_a_file_of_824_kib_takes_only_its_header_more(vol):
    (vol / "file").write_bytes(bytes(DIRECT * BLOCK))
    vol.remount()
    assert vol.below("file").stat().st_size == (DIRECT + 1) * BLOCK


def test_a_change_marks_little_and_a_sync_seals_without_changing_a_time(any_vol):
    lower = make(any_vol, "file")
    times = lower.stat().st_mtime_ns, lower.stat().st_ctime_ns
    os.sync()
    assert (mark_of(lower), lower.stat().st_mtime_ns, lower.stat().st_ctime_ns) == (None, *times)
    with opened(any_vol.lower) as root, opened(any_vol / "file", os.O_RDWR) as fd:
        fcntl.flock(root, fcntl.LOCK_EX)
        os.pwrite(fd, b"x", DIRECT * BLOCK)
        assert mark_of(lower) == (DIRECT, DIRECT + 1)
        with mmap.mmap(fd, 0) as memory:
            memory[SIZE - 1] = 0
        os.sync()
        assert mark_of(lower) == (DIRECT, NO_END)
    wait_until(lambda: os.sync() or mark_of(lower) is None)


def test_outside_a_mark_damage_is_still_caught_after_a_crash(vol):
    lower = make(vol, "file")
    vol.remount()
    with opened(vol.lower) as root:
        fcntl.flock(root, fcntl.LOCK_EX)
        overwrite(vol / "file", SECOND * BLOCK, DATA[SECOND])
        vol.unmount()
    assert mark_of(lower) == (SECOND, SECOND + 1)
    flip(lower, offset_of(SECOND + FANOUT))
    said = offline("fsck", vol, "--contents")
    assert reported(said) == {SECOND + FANOUT}
    assert f"bytes {SECOND * BLOCK} to {SECOND * BLOCK + 4095} are taken as" in said.stdout
    vol.mount()
    assert unreadable(vol / "file") == {SECOND + FANOUT}
    vol.remount()
    assert (mark_of(lower), unreadable(vol / "file")) == (None, {SECOND + FANOUT})


def test_sealing_does_not_take_capabilities_away(vol):
    lower = make(vol, "file")
    os.setxattr(vol / "file", "security.capability", bytes([0, 0, 0, 2, 1]) + bytes(15))
    assert mark_of(lower) is None
    vol.remount()
    assert os.listxattr(vol / "file") == ["security.capability"]


@pytest.mark.full
def test_more_nodes_than_memory_keeps(vol):
    blocks = range(0, 1500 * FANOUT, FANOUT)
    with opened(vol / "file", os.O_WRONLY | os.O_CREAT) as fd:
        for index in [*blocks, *blocks]:
            os.pwrite(fd, index.to_bytes(8, "little"), index * BLOCK)
    vol.remount()
    with opened(vol / "file") as fd:
        found = [int.from_bytes(os.pread(fd, 8, index * BLOCK), "little") for index in blocks]
    assert found == list(blocks)
    assert offline("fsck", vol, "--contents").returncode == 0
