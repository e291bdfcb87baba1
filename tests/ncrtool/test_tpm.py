# SPDX-License-Identifier: GPL-2.0-or-later
"""The master key, sealed to a TPM, in a guest that has one."""

import subprocess

import pytest

from support.paths import ROOT, VM_RUN

pytestmark = [pytest.mark.host, pytest.mark.full]

SCRIPT = r"""
cd /run
file=/var/lib/ncr/master.key
restart() { rmmod $(ls /sys/module/ncr/holders) ncr; modprobe ncr; }
rests() { { ncrtool doctor || :; } | grep "at-rest.*$1"; }
ncrtool generate k --type ed25519
ncrtool sign k </dev/null >signature
works() { ncrtool sign k </dev/null | cmp - signature; }

rests 'plain file'
grep '^key ' $file
ncrtool seal-master | sed -n 's/Recovery code: //p' | tr A-Z- 'a-z ' >code
ncrtool rotate-master
ncrtool rotate-master --retire
grep '^key ' $file && exit 1
rests 'sealed to the TPM'
restart; ncrtool init; works

python3 -c '
import os, struct
body = struct.pack(">IIIIHBHIH", 0x182, 7, 9, 0x40000009, 0, 0, 0, 1, 0xB) + bytes(32)
tpm = os.open("/dev/tpmrm0", os.O_RDWR)
os.write(tpm, struct.pack(">HI", 0x8002, 6 + len(body)) + body)
assert os.read(tpm, 99)[6:10] == bytes(4)'
restart
ncrtool init 2>said && exit 1
grep 'type the recovery code' said
echo wrong | ncrtool init --password-file - 2>said && exit 1
grep 'not the recovery code' said
ncrtool init --password-file code; works
restart; ncrtool init; works

ncrtool seal-master --undo
rests 'plain file'
restart; ncrtool init; works
"""


def test_it_outlasts_rotation_and_a_change_of_firmware():
    subprocess.run([VM_RUN, "--tpm", "bash", "-ec", SCRIPT], cwd=ROOT, check=True)
