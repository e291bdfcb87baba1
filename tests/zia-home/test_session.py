# SPDX-License-Identifier: GPL-2.0-or-later
"""A token opens a volume for its owner's whole session, and for nobody else."""

import ctypes
import errno
import mmap
import os
import pwd
import shutil
import signal
from pathlib import Path

import pytest

from support.children import Child, as_user
from support.ncr_ioctl import refused, setting
from support.shell import Shell
from support.zia import run

CLONE_NEWUSER = 0x10000000
SETUID = "/run/zia-home-root"
libc = ctypes.CDLL(None, use_errno=True)


@pytest.fixture
def file(laptop, home):
    laptop.alice("echo text >file; chmod 666 file")
    return home / "file"


@pytest.fixture
def bob():
    return pwd.getpwnam("bob").pw_uid


@pytest.fixture
def sudo():
    """As sudo does, it leaves no id of the caller's."""
    shutil.copy("/usr/bin/setpriv", SETUID)
    os.chmod(SETUID, 0o4755)
    yield f"{SETUID} --reuid 0 --regid 0 --clear-groups"
    os.unlink(SETUID)


def in_namespace(maker, mapping, uid, function):
    """Runs FUNCTION as UID of a namespace that MAKER has made."""

    def inside():
        os.setuid(maker)
        libc.prctl(4, 1)  # PR_SET_DUMPABLE
        assert libc.unshare(CLONE_NEWUSER) == 0
        os.kill(os.getpid(), signal.SIGSTOP)
        os.setuid(uid)
        return function()

    child = Child(inside)
    os.waitpid(child.pid, os.WUNTRACED)
    Path(f"/proc/{child.pid}/uid_map").write_text(mapping)
    os.kill(child.pid, signal.SIGCONT)
    return child.result()


def test_root_works_while_the_token_is_near(laptop, file):
    said = laptop.root("""
        echo more >>file; install -D -m 4755 /usr/bin/id bin/id; chown bob file
        setcap cap_net_raw+ep bin/id; getcap bin/id; tar -cf - . | tar -xOf - ./file""")
    assert said == "bin/id cap_net_raw=ep\ntext\nmore\n"
    assert laptop.alice("bin/id -u") == "0\n"


def test_another_user_needs_a_kek(file, bob):
    with refused(errno.EACCES):
        as_user(bob, file.read_text)

    def as_a_file_server():
        libc.setfsuid(bob)
        return file.read_text()

    with refused(errno.EACCES):
        Child(as_a_file_server).result()


def test_an_open_file_is_checked_against_its_opener(laptop, file, bob):
    def use_as_bob():
        os.seteuid(laptop.uid)
        fd, folder = os.open(file, os.O_RDWR), os.open(file.parent, os.O_RDONLY)
        os.seteuid(0)
        os.setuid(bob)
        os.pwrite(fd, b"next", 0)
        os.ftruncate(fd, 4)
        os.posix_fallocate(fd, 0, 4)
        with mmap.mmap(fd, 4) as mapping:
            mapping[0:1] = b"N"
        with refused(errno.EACCES):
            os.open(f"/proc/self/fd/{fd}", os.O_RDONLY)
        return os.read(fd, 10), os.listdir(folder)

    assert Child(use_as_bob).result() == (b"Next", ["file"])


def test_a_program_that_is_setuid_to_another_user_counts_as_its_caller(laptop, file):
    cat = "install -o bob -m 4755 /usr/bin/cat cat"
    assert laptop.alice("./cat file", before=cat) == "text\n"


def test_a_namespace_counts_as_its_maker(laptop, file, bob):
    assert in_namespace(laptop.uid, "1000 200000 1", 1000, file.read_text) == "text\n"
    assert in_namespace(0, "1000 200000 1", 1000, file.read_text) == "text\n"
    for maker, mapping, uid in (bob, f"0 {bob} 1", 0), (0, f"{bob} {bob} 1", bob):
        with refused(errno.EACCES):
            in_namespace(maker, mapping, uid, file.read_text)


def test_daemons_get_an_error_at_once_and_read_nothing(laptop, file):
    def as_sshd():
        os.seteuid(laptop.uid)
        return file.read_text()

    assert Child(as_sshd).result() == "text\n"
    with file.open("rb", buffering=0) as opened:
        assert opened.read(1) == b"t"
        laptop.lock()
        for call in opened.read, file.read_text, lambda: Child(as_sshd).result():
            with refused(errno.EACCES):
                call()


@pytest.mark.parametrize("how", ["{sudo} cat", "unshare --map-root-user cat"])
def test_what_she_starts_waits_as_she_does(laptop, file, sudo, how):
    laptop.lock()
    with laptop.waiting(f"[[ $({how.format(sudo=sudo)} {file}) = text ]]"):
        laptop.unlock()


def test_a_shutdown_ends_the_waiting(laptop, file):
    laptop.lock()
    with (
        laptop.waiting(f"! cat {file} 2>/dev/null") as job,
        setting("/sys/module/zia/parameters/wait", "N"),
    ):
        job.wait()


def test_roots_loop_device_works_in_her_home_and_outlasts_a_departure(laptop, home, tmp_path):
    run("modprobe", "loop")
    laptop.alice("truncate -s 16M image; /sbin/mkfs.ext4 -q image")
    run("mount", "-o", "loop", home / "image", tmp_path)
    try:
        (tmp_path / "note").write_text("before the departure")
        laptop.lock()
        laptop.unlock()
        assert "before" in laptop.root("/sbin/debugfs -R 'cat note' image")
    finally:
        run("umount", tmp_path)


def test_a_rootless_container_keeps_its_layers_in_the_home(laptop, home):
    run("modprobe", "overlay")
    said = Shell(home, "alice").run("""
        mkdir -p low/dir up work top; echo old >low/file; touch low/gone low/dir/inner
        unshare --map-root-user --mount bash -ec '
            mount -t overlay -o userxattr,lowerdir=low,upperdir=up,workdir=work overlay top
            echo new >>top/file; rm -r top/gone top/dir; mkdir top/dir; cat top/file; ls top/*/'""")
    assert said == "old\nnew\n"
