# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs that end early: bad usage, a broken boot, the timeout and signals."""

import os
import select
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest


def await_qemu(runner):
    """A descriptor that becomes readable when the runner's QEMU has exited."""
    while runner.poll() is None:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                pid, name, _state, parent, *_ = stat.read_text().split()
                if name.startswith("(qemu") and parent == str(runner.pid):
                    return os.pidfd_open(int(pid))
        time.sleep(0.05)
    pytest.fail(f"QEMU never started: {runner.stderr.read()}")


def exits(process, within):
    return bool(select.select([process], [], [], within)[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], b"name a command"),
        (["--fast", "true"], b"unrecognized arguments: --fast"),
        (["--timeout", "0", "true"], b"invalid seconds value"),
        (["--out", "/dev/null", "true"], b"File exists: '/dev/null'"),
    ],
)
def test_bad_usage_is_named(start, arguments, message):
    runner = start(*arguments)
    stdout, stderr = runner.communicate()
    assert (runner.returncode, stdout) == (125, b"")
    assert message in stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_leaves_no_qemu(start, number):
    runner = start("sleep", "1000", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    qemu = await_qemu(runner)
    assert not exits(qemu, within=0)
    runner.send_signal(number)
    assert runner.wait() == -number
    assert exits(qemu, within=60)


@pytest.mark.parametrize(
    ("modules", "status", "said"),
    [pytest.param("", 0, b"input", marks=pytest.mark.full), (" ncr(O)", 125, b"")],
)
def test_only_a_boot_that_qemu_broke_is_repeated(start, tmp_path, modules, status, said):
    once = tmp_path / "qemu-system-x86_64"
    once.write_text(f"""#!/bin/bash
        rm "$0"
        for word; do [[ $word != file:* ]] || console=${{word#file:}}; done
        printf '[ 2.5] %s\\r\\n' 'Oops: int3: 0000' 'Modules linked in:{modules}' >"$console"
    """)
    once.chmod(0o755)
    runner = start("cat", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    stdout, stderr = runner.communicate(b"input")
    assert (runner.returncode, stdout) == (status, said)
    assert (b"booting again" in stderr) == (not modules)


def test_timeout_ends_the_guest(start):
    runner = start("--timeout", "1", "sleep", "1000")
    assert b"timed out after 1 s" in runner.communicate()[1]
    assert runner.returncode == 124


@pytest.mark.full
def test_timeout_shows_the_console(start):
    runner = start("--timeout", "60", "sh", "-c", "echo last words >/dev/kmsg; sleep 1000")
    assert b"last words" in runner.communicate()[1]
    assert runner.returncode == 124
