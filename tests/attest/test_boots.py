# SPDX-License-Identifier: GPL-2.0-or-later
"""Starts the guests that have a TPM, and the tests that are marked for them."""

import subprocess

import pytest

from suites import PYTEST
from support.paths import ROOT, VM_RUN

pytestmark = [pytest.mark.host, pytest.mark.full]


def boot(*words):
    command = [VM_RUN, "--tpm", "--timeout=3000", *words]
    subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, check=True)


def test_in_a_guest():
    boot(*PYTEST, "tests/attest/test_volumes.py")


def test_the_guide():
    boot(*PYTEST, "tests/attest/test_guide.py")


def test_on_the_instruction_clock():
    # An idle clock would jump past the kernel's patience with the TPM.
    boot("--icount", "--append=idle=poll", *PYTEST, "tests/attest/test_timing.py", "-s")


def test_the_policy_is_itself_measured_when_set_up_as_the_manual_says(capfd):
    script = """
        install -D -m 644 /usr/share/zia/ima-policy /etc/ima/ima-policy
        mount -t securityfs securityfs /sys/kernel/security
        echo /etc/ima/ima-policy >/sys/kernel/security/ima/policy
        zia attest baseline
    """
    boot("--append=ima_policy=tcb", "sh", "-ec", script)
    baseline = capfd.readouterr().out
    assert "\nrequire /etc/ima/ima-policy\n" in baseline
    assert "/ncr.ko\n" in baseline
