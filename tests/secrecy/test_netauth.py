# SPDX-License-Identifier: GPL-2.0-or-later
"""The secret of netAuth's fast path is in RAM once while it is in use, and then nowhere."""

import hashlib
import os
import subprocess
import sys

import pytest
from nacl.bindings import crypto_scalarmult, crypto_scalarmult_base

from support.paths import ROOT, VM_RUN
from support.residue import Search

pytestmark = [pytest.mark.host, pytest.mark.full]


@pytest.fixture(scope="module")
def ram(tmp_path_factory):
    path = tmp_path_factory.mktemp("guest") / "ram"
    yield path
    path.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def act(ram):
    def act(method, *arguments):
        print(method, *(word.hex() for word in arguments), file=guest.stdin, flush=True)
        done, *answer = guest.stdout.readline().split()
        assert done == "done"
        return map(bytes.fromhex, answer)

    actor = ["env", f"PYTHONPATH={ROOT}/tests", sys.executable, "-m", "support.netauth_actor"]
    with subprocess.Popen(
        [VM_RUN, "--timeout=900", "--ram-file", ram, *actor],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as guest:
        yield act
    assert guest.returncode == 0


@pytest.mark.parametrize(
    ("role", "end"),
    [("be_client", "revoke"), ("be_server", "unload"), ("be_server", "depart")],
    ids=["the server revokes the user", "the client's ticket ends", "the token leaves"],
)
def test_the_secret_is_gone_once(act, ram, role, end):
    ours = os.urandom(32)
    theirs, transcript = act(role, crypto_scalarmult_base(ours))
    shared = crypto_scalarmult(ours, theirs)
    search = Search({"shared": shared, "secret": hashlib.blake2s(transcript, key=shared).digest()})

    assert [(piece.name, piece.length) for piece in search.in_file(ram)] == [("secret", 32)]
    act(end)
    assert not search.in_file(ram)
