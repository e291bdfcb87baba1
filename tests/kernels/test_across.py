# SPDX-License-Identifier: GPL-2.0-or-later
"""What one kernel stores, each other one opens."""

import subprocess
from pathlib import Path

import pytest

from support.paths import VM_RUN

VISIT = Path(__file__).with_name("visit")
KERNELS = ["stock", "cloud", "latest", "arm64"]


def in_guest(kernel, *words):
    command = [VM_RUN, f"--kernel={kernel}", "--timeout=1800", *words]
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)


@pytest.mark.parametrize("order", [KERNELS, KERNELS[::-1]], ids="-".join)
def test_keys_volumes_and_a_token_open_on_every_kernel(order, tmp_path):
    for count, kernel in enumerate(order):
        said = in_guest(kernel, "--disk", tmp_path / "disk", VISIT, kernel, *order[:count])
        opened = [line.split()[1] for line in said.splitlines() if line.startswith("opened ")]
        assert opened == order[:count]


KEYS_AND_NETAUTH = """
    ncrtool generate web --type ec:p256
    ncrtool sign web /etc/hosts >/run/signature
    ncrtool verify web /run/signature /etc/hosts
    tests/vm/netauth-up id -un
    ip netns exec client runuser -u bob netauth connect 10.77.0.1 7000 </dev/null
    zia key create local --backup /run/local.key
    zia init /run/lower --key local
    mount -t zia -o key=local /run/lower /mnt 2>&1 || exit 0
    echo 'zia works' >/mnt/file
    cat /mnt/file
"""


@pytest.mark.parametrize(
    ("kernel", "of_zia"), [("rt", "zia works"), ("arm64-16k", "zia needs pages of 4 KiB")]
)
def test_keys_and_netauth_work_and_zia_works_or_says_why_not(kernel, of_zia):
    said = in_guest(kernel, "sh", "-ec", KEYS_AND_NETAUTH)
    assert "bob" in said.splitlines()
    assert of_zia in said
