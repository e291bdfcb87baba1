# SPDX-License-Identifier: GPL-2.0-or-later
"""Once a recovery unlock has ended, the guest's RAM has no KEK, and no key of the authority."""

import base64
import os
import struct
import subprocess

import pytest

from support import keksets
from support.paths import ROOT, VM_RUN
from support.residue import Search, names
from support.zia_token import unseal

pytestmark = [pytest.mark.host, pytest.mark.full]

SCENE = """
echo 60000 >/sys/module/ncr/parameters/token_second_ms
tests/vm/zia-up /run/lower /run/plain >/dev/null
ZIA_TOKEN=/run/zia-up/0 zia-token lock
echo $(</run/zia-up/recovery-code) $(base64 -w0 /var/lib/zia/domain/escrow)
while read -r command; do eval "$command" >&2; echo done; done
"""
ENDS = {
    "lock": "zia lock",
    "time": "zia unlock --recovery --for 1s --password-file /run/zia-up/recovery-code; "
    "while zia status | grep recovery; do sleep 0.2; done",
    "suspend": "echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state",
}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    ram = tmp_path_factory.mktemp("guest") / "ram"
    command = [VM_RUN, "--timeout=900", "--ram-file", ram, "bash", "-ec", SCENE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as guest:
        code, escrow = guest.stdout.readline().split()
        _, plain = unseal(base64.b64decode(escrow), code.replace("-", ""))
        ((_, kek),) = struct.iter_unpack("20s32s", plain[34:])
        slot_key = keksets.kdf(kek, b"ncr kek 1", b"")
        secrets = {"authority": plain[:32], "KEK": kek, "slot key": slot_key}

        def run(script):
            print(script, file=guest.stdin, flush=True)
            assert guest.stdout.readline() == "done\n"
            return names(Search(secrets).in_file(ram))

        yield run
    ram.unlink()


@pytest.mark.parametrize("end", ENDS)
def test_no_key_outlasts_it(machine, end):
    if end == "suspend" and "cloud" in os.environ.get("NCR_KERNEL", ""):
        pytest.skip("this kernel cannot rehearse a suspend")
    unlock = "zia unlock --recovery --for 1h --password-file /run/zia-up/recovery-code"
    assert machine(f"{unlock}; mkdir /run/plain/{end}; echo >/run/plain/{end}/file") == {"slot key"}
    assert machine(ENDS[end]) == set()
