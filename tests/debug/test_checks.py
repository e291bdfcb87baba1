# SPDX-License-Identifier: GPL-2.0-or-later
"""The control: each check of the debug kernel finds a planted fault, and that fails the run."""

import subprocess

import pytest

from support.paths import BUILD, VM_RUN
from vm.runner.faults import first_fault

pytestmark = pytest.mark.host

# lockdep comes first, because any other report turns it off.
SCRIPT = f"""
insmod {BUILD}/kbuild-debug/tests/debug/planted/planted.ko
for fault in lock-order atomic-sleep shift use-after-free leak; do
    echo $fault >/sys/module/planted/parameters/fault
done
"""


@pytest.fixture(scope="module")
def run():
    command = [VM_RUN, "--debug", "sh", "-ec", SCRIPT]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_command_that_succeeds_fails_the_run(run):
    assert run.returncode == 125, run.stderr


@pytest.mark.parametrize(
    "report",
    [
        "possible circular locking dependency",
        "sleeping function called from invalid context",
        "UBSAN: shift-out-of-bounds",
        "KASAN: slab-use-after-free",
        "kmemleak has found leaks",
        "lockdep has turned itself off",
    ],
)
def test_each_report_would_fail_it_alone(run, report):
    assert any(report in line and first_fault(line) for line in run.stderr.splitlines()), run.stderr


def test_a_leak_is_shown_with_its_origin(run):
    assert "[planted]" in run.stderr.partition("unreferenced object")[2]
