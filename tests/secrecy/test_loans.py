# SPDX-License-Identifier: GPL-2.0-or-later
"""A security key and the recovery code put KEKs into the host. None outlasts the loan."""

import base64
import os
import struct
import subprocess
from contextlib import contextmanager

import pytest

from support import keksets, pattern
from support.paths import ROOT, VM_RUN
from support.residue import Search, names
from support.zia_token import unseal

pytestmark = [pytest.mark.host, pytest.mark.full]

KERNEL = os.environ.get("NCR_KERNEL", "")
UP = "tests/vm/zia-up /run/lower /run/plain >/run/pid"
SCENE = f"""
echo 60000 >/sys/module/ncr/parameters/token_second_ms
{UP}
echo $(</run/zia-up/recovery-code) $(base64 -w0 /var/lib/zia/domain/escrow) \\
    $(base64 -w0 /run/lower/.zia/set.??????) $(readlink /run/lower/.zia-key)
while read -r command; do eval "$command" >&2; echo done; done
"""
PULL = "kill $(</run/pid); until zia status | grep away | grep -v securing; do sleep 0.2; done"
RECOVER = "zia unlock --recovery --password-file /run/zia-up/recovery-code --for"
ENDS = {
    "lock": "zia lock",
    "time": f"{RECOVER} 1s; while zia status | grep recovery; do sleep 0.2; done",
    "suspend": "echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state",
}


def secrets_of(code, escrow, descriptor, keyfile):
    _, plain = unseal(base64.b64decode(escrow), code.replace("-", ""))
    ((ref, kek),) = struct.iter_unpack("20s32s", plain[34:])
    set_key = keksets.set_key(keksets.in_version(base64.b64decode(descriptor), 1), {ref: kek})
    return {
        "authority": plain[:32],
        "KEK": kek,
        "slot key": keksets.kdf(kek, b"ncr kek 1"),
        "set key": set_key,
        "directory key": keksets.unwrap(set_key, base64.urlsafe_b64decode(keyfile + "==")[4:]),
    }


@contextmanager
def booted(folder, kind):
    """Gives a function that runs a script there, and then names the secrets that are in RAM."""
    ram = folder / "ram"
    command = [VM_RUN, "--timeout=900", "--ram-file", ram, "env", f"ZIA_TOKEN_KIND={kind}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "bash", "-ec", SCENE], cwd=ROOT, text=True, **pipes) as guest:
        secrets = secrets_of(*guest.stdout.readline().split())

        def run(script, **more):
            print(script, file=guest.stdin, flush=True)
            assert guest.stdout.readline() == "done\n"
            return names(Search(secrets | more).in_file(ram))

        yield run
    ram.unlink()


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with booted(tmp_path_factory.mktemp("guest"), "ip") as run:
        run("ZIA_TOKEN=/run/zia-up/0 zia-token lock")
        yield run


@pytest.mark.parametrize("end", ENDS)
def test_no_key_outlasts_a_recovery_unlock(machine, end):
    if end == "suspend" and "cloud" in KERNEL:
        pytest.skip("this kernel cannot rehearse a suspend")
    found = machine(f"{RECOVER} 1h; mkdir /run/plain/{end}; echo >/run/plain/{end}/file")
    assert found - {"set key"} == {"slot key", "directory key"}
    assert machine(ENDS[end]) == set()


@pytest.mark.skipif(KERNEL not in ("", "stock", "latest"), reason="this guest has no uhid")
def test_no_key_and_no_contents_outlast_the_security_key(tmp_path):
    seed = pattern.new_seed()
    contents = pattern.marker(seed)
    write = f"from support.pattern import File; File('/run/plain/file', 1).write({seed})"
    with booted(tmp_path, "fido2") as run:
        for plug in "true", UP:
            found = run(
                f'{plug}; PYTHONPATH=tests python3 -Bc "{write}"; exec 9</run/plain/file',
                contents=contents,
            )
            assert found - {"set key"} == {"slot key", "directory key", "contents"}
            assert run(PULL, contents=contents) == set()
