# SPDX-License-Identifier: GPL-2.0-or-later
"""tests/vm/zia-up, which checks outside this project rely on."""

import errno
import os
import signal
from pathlib import Path
from tempfile import mkdtemp

import pytest

from support.paths import ROOT
from support.shell import Shell, wait_until
from support.zia import run

pytestmark = pytest.mark.guest

ZIA_UP = ROOT / "tests/vm/zia-up"


@pytest.fixture(scope="module")
def folder():
    folder = Path(mkdtemp(dir="/run"))
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def printed(folder):
    """It is read from a pipe, to its end: so no daemon has kept that open."""
    return run(ZIA_UP, folder / "lower", folder / "plain", "plaintext_ttl=7")


def is_locked(fd):
    try:
        os.pread(fd, 1, 0)
    except OSError as error:
        assert error.errno == errno.EAGAIN
        return True
    return False


def test_stopping_the_printed_process_is_a_departure(folder, printed):
    pid = int(printed)
    assert printed == f"{pid}\n" and "plaintext_ttl=7" in Path("/proc/mounts").read_text()
    (folder / "plain/note").write_text("hello")
    fd = os.open(folder / "plain/note", os.O_RDONLY)
    os.set_blocking(fd, False)
    os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: is_locked(fd))
    os.kill(pid, signal.SIGCONT)
    os.close(fd)
    assert (folder / "plain/note").read_text() == "hello"


@pytest.mark.full
def test_the_token_and_the_volume_are_used_again(folder, printed):
    (folder / "plain/note").write_text("hello")
    run("umount", folder / "plain")
    assert run(ZIA_UP, folder / "lower", folder / "plain") == printed
    os.kill(int(printed), signal.SIGKILL)
    wait_until(lambda: not Path(f"/proc/{int(printed)}/cwd").exists())
    assert run(ZIA_UP, folder / "other-lower", folder / "other") != printed
    assert (folder / "plain/note").read_text() == "hello"


@pytest.mark.full
def test_each_user_gets_a_token(folder, printed):
    assert run("env", "ZIA_USER=daemon", ZIA_UP, folder / "theirs", folder / "open") != printed
    assert Shell(folder, "daemon").run("echo mine >open/file; cat open/file") == "mine\n"
    assert "Permission denied" in Shell(folder, "bin").fail("cat open/file")
