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


def test_the_initramfs_ends_the_measuring_of_what_root_only_reads(capfd):
    """A new /etc/ld.so.cache is measured before the initramfs's script has run, and not after."""
    script = """
        tools=/usr/share/initramfs-tools
        renew() { echo >>/etc/ld.so.cache; sha256sum /etc/ld.so.cache; }
        mkdir -p /etc/ima
        echo 'appraise func=BPRM_CHECK' >/etc/ima/ima-policy
        DESTDIR=/run/initramfs $tools/hooks/zia
        test ! -e /run/initramfs
        cp /usr/share/zia/ima-policy /etc/ima
        DESTDIR=/run/initramfs $tools/hooks/zia
        cmp /run/initramfs/etc/ima/ima-policy /etc/ima/ima-policy
        renew
        $tools/scripts/init-top/00-zia
        renew
        mount -t securityfs securityfs /sys/kernel/security
        zia attest baseline
    """
    boot("--append=ima_policy=tcb", "sh", "-ec", script)
    before, after, *baseline = capfd.readouterr().out.splitlines()
    assert before in baseline and after not in baseline
    assert "require /etc/ima/ima-policy" in baseline
