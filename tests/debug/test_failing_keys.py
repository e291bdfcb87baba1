# SPDX-License-Identifier: GPL-2.0-or-later
"""Each allocation in a secret's life fails in turn, and then the host searches the guest's RAM.

KASAN keeps freed memory from being used again, so what was not wiped is still there.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from support.ncr_ioctl import N, encode
from support.ncr_keys import to_bytes
from support.paths import ROOT, VM_RUN
from support.residue import Search

pytestmark = pytest.mark.host

TYPES = {
    "aes": N.TYPE_AES,
    "hmac": N.TYPE_GENERIC,
    "hkdf": N.TYPE_GENERIC,
    "p256": N.TYPE_EC_P256,
    "ed25519": N.TYPE_ED25519,
    "x25519": N.TYPE_X25519,
    "ml-dsa": N.TYPE_ML_DSA_44,
    "ml-kem": N.TYPE_ML_KEM_768,
}


@pytest.fixture(scope="module")
def left_after(tmp_path_factory):
    """Has the guest take a message down the named path, and finds what is left of the secrets."""
    ram = tmp_path_factory.mktemp("guest") / "ram"
    python = ["env", f"PYTHONPATH={ROOT}/tests", sys.executable, "-B"]
    script = Path(__file__).with_name("secret_paths.py")
    command = [VM_RUN, "--debug", "--ram-file", ram, *python, script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def run(name, message, secrets):
        mask = list(os.urandom(len(message)))
        shares = [mask, [one ^ other for one, other in zip(mask, message, strict=True)]]
        print(json.dumps([name, shares]), file=guest.stdin, flush=True)
        for line in iter(guest.stdout.readline, "done\n"):
            assert line, "the guest has stopped"
            print(line, end="")
        return Search(secrets).in_file(ram)

    with subprocess.Popen(command, text=True, **pipes) as guest:
        yield run
        guest.communicate()
    ram.unlink()
    assert guest.returncode == 0


def test_a_key_that_is_kept_is_found(left_after):
    secret = os.urandom(32)
    assert left_after("kept", encode({"type": N.TYPE_GENERIC, "secret": secret}), {"key": secret})


@pytest.mark.parametrize("name", TYPES)
def test_nothing_is_left_of_a_key(left_after, name):
    secret = os.urandom(64 if name == "ml-kem" else 32)
    assert not left_after(name, encode({"type": TYPES[name], "secret": secret}), {name: secret})


def test_nothing_is_left_of_an_rsa_key(left_after):
    key = rsa.generate_private_key(65537, 2048).private_numbers()
    numbers = {"d": key.d, "p": key.p, "q": key.q, "dp": key.dmp1, "dq": key.dmq1, "qinv": key.iqmp}
    secrets = {f"rsa_{name}": to_bytes(number) for name, number in numbers.items()}
    public = {"type": N.TYPE_RSA, "rsa_n": to_bytes(key.public_numbers.n), "rsa_e": b"\1\0\1"}
    assert not left_after("rsa", encode(public | secrets), secrets)


def test_nothing_is_left_of_a_file(left_after):
    contents = os.urandom(200)
    assert not left_after("file", contents, {"contents": contents})
