# SPDX-License-Identifier: GPL-2.0-or-later
"""A rule for a program holds for that program, and for no code that its user slips in."""

import ctypes
import errno
import os
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.ncr_ioctl import address, as_user, libc
from support.netauth_ioctl import Policy, Right, allow, deny
from support.netauth_world import ALICE, CLONE_NEWUSER, Child, become, checked, outcome
from support.paths import BUILD
from support.processor import LOADER

LABELLED, PLAIN = "1 0 0", f"0 {errno.EACCES} {errno.EACCES}"


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        for copy in "named", "copy":
            shutil.copy(BUILD / "tests/netauth-module/labelled", Path(name, copy))
        yield Path(name)


@pytest.fixture
def named(host, folder):
    rules = [allow(Right.BIND_TCP, port=7100, program=0), deny(Right.BIND_TCP, port=7100)]
    host.load(Policy(rules, [str(folder / "named")]))
    return folder / "named"


def start(*command, prepare=lambda: None, **options):
    def set_up():
        become(ALICE)
        libc.prctl(4, 1)  # PR_SET_DUMPABLE
        prepare()

    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    return subprocess.Popen(command, preexec_fn=set_up, text=True, bufsize=1, **pipes, **options)


def run(*command, **options):
    return start(*command, **options).communicate()[0].splitlines()


def test_the_label_is_the_files_and_lasts_until_the_next_exec(named, folder):
    assert run(folder / "copy", named, folder / "copy") == [PLAIN, LABELLED, PLAIN]


def test_the_label_survives_an_upgrade_and_a_reload(host, named, folder):
    with start(named) as process:
        assert process.stdout.readline().strip() == LABELLED
        os.rename(folder / "copy", named)
        first, last = host.policy.rules
        host.load(programs=["/other", str(named)], rules=[first._replace(program=1), last])
        assert process.communicate("x")[0].strip() == LABELLED


def test_ld_preload_is_ignored(named, folder):
    options = {"env": {"LD_PRELOAD": "/no/such.so"}, "stderr": subprocess.STDOUT}
    assert "cannot be preloaded" in run(folder / "copy", **options)[0]
    assert run(named, **options) == [LABELLED]


def test_the_dynamic_loader_does_not_lend_the_label(named):
    assert run(LOADER, named) == [PLAIN]


def filter_calls():
    allow_all = struct.pack("HBBI", 6, 0, 0, 0x7FFF0000)
    checked(libc.prctl(38, 1, 0, 0, 0))
    checked(libc.prctl(22, 2, struct.pack("HP", 1, address(allow_all))))


@pytest.mark.parametrize("prepare", [filter_calls, lambda: checked(libc.unshare(CLONE_NEWUSER))])
def test_a_user_who_controls_its_calls_or_its_mounts_gets_no_label(named, prepare):
    assert run(named, prepare=prepare) == [PLAIN]


def test_a_traced_exec_gets_no_label(named):
    process = start(named, prepare=lambda: checked(libc.ptrace(0, 0, 0, 0)))
    assert os.WSTOPSIG(os.waitpid(process.pid, 0)[1]) == signal.SIGTRAP
    checked(libc.ptrace(17, process.pid, 0, 0))  # PTRACE_DETACH
    assert process.communicate()[0].strip() == PLAIN


def test_its_user_cannot_trace_it_or_write_its_memory(named, folder):
    def intrude(pid):
        become(ALICE)
        memory = outcome(os.open, f"/proc/{pid}/mem", os.O_RDWR)
        return memory, outcome(checked, libc.ptrace(0x4206, pid, 0, 0))  # PTRACE_SEIZE

    def any_tracer():
        libc.prctl(0x59616D61, ctypes.c_long(-1))  # Yama's PR_SET_PTRACER

    for program, errors in (named, (errno.EACCES, errno.EPERM)), (folder / "copy", (0, 0)):
        with start(program, prepare=any_tracer) as process:
            process.stdout.readline()
            assert Child(lambda: intrude(process.pid)).result() == errors


def test_pr_set_mm_does_not_change_the_label(host, named):
    """The process becomes the named program to /proc, and to nothing here."""

    def pose():
        mapped = Path("/proc/self/exe").resolve()
        for line in Path("/proc/self/maps").read_text().splitlines():
            if line.endswith(str(mapped)):
                make_anonymous(*(int(end, 16) for end in line.split()[0].split("-")))
        checked(libc.prctl(35, 13, os.open(named, os.O_RDONLY), 0, 0))  # PR_SET_MM_EXE_FILE
        with as_user(ALICE):
            verdict = host.control.query(Right.BIND_TCP, ("127.0.0.1", 7100), flags=1)
        return os.readlink("/proc/self/exe"), verdict[1]

    assert Child(pose, host.control.fd).result() == (str(named), 1)


def make_anonymous(start, end):
    """The kernel changes a process's executable only when the old one is not mapped."""
    helper = ctypes.CDLL(str(BUILD / "tests/support/anonymous.so"), use_errno=True)
    checked(helper.make_anonymous(ctypes.c_void_p(start), ctypes.c_size_t(end - start)))
