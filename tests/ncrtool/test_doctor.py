# SPDX-License-Identifier: GPL-2.0-or-later
"""The faults that take a boot or a package to bring about are in tests/install."""

import json
import subprocess

import pytest

from running import NOT_READY, attempt, shell, tool
from support.shell import unload_holders

pytestmark = pytest.mark.guest


def failures(done):
    report = json.loads(done.stdout)
    return {name: check["text"] for name, check in report.items() if check["result"] == "failed"}


def test_a_working_machine_passes_and_missing_headers_only_warn():
    rows = [line.split(maxsplit=2) for line in tool("doctor", user="nobody").decode().splitlines()]
    ((result, name, text),) = [row for row in rows if row[0] != "ok"]
    assert (result, name) == ("warning", "headers")
    assert "apt install linux-headers-6.12." in text
    assert len(rows) == 7


def test_an_unsupported_kernel_is_named():
    command = ["setarch", "--uname-2.6", "ncrtool", "doctor", "--json"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == NOT_READY
    assert "is not supported; install and boot Linux 6.12" in failures(done)["kernel"]
    assert b"the check 'kernel' failed" in done.stderr


def test_a_missing_module_and_a_missing_master_key_are_told_apart():
    unload_holders()
    shell("rmmod ncr")
    try:
        assert list(failures(attempt("doctor --json"))) == ["device", "master-key"]
        shell("modprobe ncr")
        done = attempt("doctor --json")
        assert (done.returncode, list(failures(done))) == (NOT_READY, ["master-key"])
        assert "ncrtool init" in failures(done)["master-key"]
    finally:
        shell("modprobe ncr; ncrtool init")
    assert failures(attempt("doctor --json")) == {}
