# SPDX-License-Identifier: GPL-2.0-or-later
"""What only a real kernel shows: other processors, and interrupts. Each test boots a guest."""

import subprocess

import pytest

from support.paths import BUILD, VM_RUN

SIGN_LOOP = BUILD / "tests/backend/sign-loop"
KINDS = ["rsa", "p256", "p384", "p521", "ed25519", "mldsa"]


def in_guest(options, script):
    command = [VM_RUN, "--timeout=1800", *options, "sh", "-ec", script]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
    return result.stdout.decode().split()


@pytest.mark.parametrize(
    ("options", "missing"),
    [
        pytest.param(["--append=noxsave"], "avx2", id="noxsave"),
        pytest.param(["--cpu=qemu64"], "bmi2", id="baseline", marks=pytest.mark.full),
        *(
            pytest.param([f"--cpu=max,-{flag}"], flag, id=f"no-{flag}", marks=pytest.mark.full)
            for flag in ("avx2", "bmi2", "adx")
        ),
    ],
)
def test_processor_without_a_feature(options, missing):
    script = f"grep -m1 ^flags /proc/cpuinfo; {SIGN_LOOP} 3 {' '.join(KINDS)}"
    words = in_guest(options, script)
    assert "sse2" in words
    assert missing not in words
    assert words[-len(KINDS) :] == ["3"] * len(KINDS)


@pytest.mark.full
def test_interrupts_corrupt_nothing():
    """Assembly that was written for user space might keep data where an interrupt lands."""
    loop = f"{SIGN_LOOP} 200 {' '.join(KINDS)}"
    assert in_guest([], f"{loop} & {loop}; wait $!") == ["200"] * 2 * len(KINDS)
