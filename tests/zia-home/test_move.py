# SPDX-License-Identifier: GPL-2.0-or-later
"""zia home enable and disable."""

import os
import subprocess
from itertools import count
from pathlib import Path

import pytest

from support.shell import Shell
from support.trees import everything
from support.zia import run
from support.zia_mount import populate

FSTAB = Path("/etc/fstab")
OTHER_LINES = "# as it was  written\r\nnone   /mnt/x\ttmpfs noauto 0 0\n"
STEPS = "rename,renameat,renameat2,mkdir,rmdir,move_mount,umount2,symlink,wait4"


def described(home):
    flags = run("lsattr", "-d", home / "fixed", home / "log")
    return everything(home), [set(line.split()[0]) & set("ai") for line in flags.splitlines()]


def leftovers(home):
    return sorted(path.name for path in home.parent.iterdir() if path != home)


def move(direction, answer="y", status=0, through=()):
    command = [*through, "zia", "home", direction, "alice"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, input=answer, **streams)
    assert status is None or done.returncode == status, done.stdout
    return done.returncode if status is None else done.stdout


@pytest.fixture
def lived_in(laptop, plain_home):
    FSTAB.write_text(OTHER_LINES)
    populate(plain_home)
    laptop.root("""
        echo 'Dear diary' | tee fixed log $'odd\\n-name\\xff' >/dev/null; cp /bin/true tool
        chown -R alice: .; chown 200000:200000 empty; ln -s /etc outside; mknod device c 1 3
        setfacl -m u:bob:r,d:u:bob:rx dir; setcap cap_net_raw+ep tool; chmod 750 .
        chattr +i fixed; chattr +a log""")
    yield plain_home
    FSTAB.write_text("")


def test_a_home_moves_in_and_out_whole(laptop, lived_in):
    home, before = lived_in, described(lived_in)
    assert "original is kept" in move("enable", answer="")
    assert run("findmnt", "-no", "FSTYPE", home) == "zia\n"
    assert (home / "sparse").stat().st_blocks < 100
    assert Path("/etc/systemd/user/default.target.wants/zia-presence.service").exists()
    assert "Dear diary" in run("grep", "-rh", "Dear", home.parent / ".alice.plain-1")

    assert "original is removed" in move("enable")
    assert leftovers(home) == [".alice"]
    run("umount", home)
    assert subprocess.run(["grep", "-rq", "Dear", home.parent]).returncode == 1
    run("mount", home)
    assert described(home) == before

    assert "encrypted copy is removed" in move("disable")
    assert not home.is_mount() and described(home) == before
    assert (leftovers(home), FSTAB.read_bytes()) == ([], OTHER_LINES.encode())


@pytest.mark.parametrize("stride", [None, pytest.param(1, marks=pytest.mark.full)])
def test_a_move_that_is_killed_at_any_step_is_finished_by_the_next(lived_in, stride):
    """The short form kills it after each rename, run upon run."""
    home, before = lived_in, described(lived_in)

    def killed(direction, calls, nth):
        strace = ["strace", "-o/dev/null", f"-etrace={calls}"]
        strace.append(f"-einject={calls}:signal=KILL:when={nth}")
        return move(direction, status=None, through=strace) != 0

    def finish(direction):
        move(direction)
        assert home.is_mount() == (direction == "enable")
        assert described(home) == before
        assert leftovers(home) == [".alice"] * home.is_mount()

    if not stride:
        for direction in "enable", "disable":
            assert killed(direction, "?rename,?renameat", 2)
            finish(direction)
        return
    for call in STEPS.split(","):
        for nth in count(1):
            hits = []
            for direction in "enable", "disable":
                hits.append(killed(direction, f"?{call}", nth))
                finish(direction)
            if not any(hits):
                break


def test_what_a_shell_writes_to_the_original_afterwards_is_not_removed(lived_in):
    old = os.open(lived_in / "dir", os.O_PATH)
    move("enable", answer="n")
    os.mkdir("late", dir_fd=old)
    os.close(old)
    assert "has changed after the move" in move("enable")
    assert (lived_in.parent / ".alice.plain-1/old/dir/late").exists()


def test_it_refuses_what_it_could_not_move_safely(laptop, lived_in):
    home, before = lived_in, described(lived_in)
    with (home / "file").open("a"):
        assert "file' open for writing" in move("enable", status=4)
    run("mount", "-t", "tmpfs", "tmpfs", home / "dir")
    assert "unmount it first" in move("enable", status=4)
    run("umount", home / "dir")
    FSTAB.write_text(f"{home}/.private /mnt zia noauto 0 0\n")
    assert "move it out of the home" in move("enable", status=4)
    FSTAB.write_text("")

    disk = os.statvfs(home)
    run("fallocate", "-l", str(disk.f_bavail * disk.f_frsize - (1 << 20)), home.parent / "full")
    assert "no room" in move("enable", status=8)
    (home.parent / "full").unlink()
    assert "use sudo" in Shell(Path("/"), "alice").fail("zia home enable alice")
    laptop.lock()
    assert "token of alice is needed" in move("enable", status=7)
    assert (described(home), leftovers(home)) == (before, [])


def test_an_object_that_a_volume_cannot_hold_stops_the_move_and_disable_abandons_it(lived_in):
    (lived_in / "link").symlink_to("x" * 4000)
    said = move("enable", status=8)
    assert "link" in said and "nothing is lost" in said
    assert not lived_in.is_mount() and FSTAB.read_bytes() == OTHER_LINES.encode()
    move("disable")
    assert leftovers(lived_in) == []
