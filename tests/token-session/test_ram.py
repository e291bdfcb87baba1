# SPDX-License-Identifier: GPL-2.0-or-later
"""After a departure no session key or gated key is in the guest's RAM.

The token runs out here, so whatever is found in there was left by the kernel.
"""

import ast
import errno
import hashlib
import os
import queue
import socket
import subprocess
import threading

import pytest
from dissononce.processing.impl.symmetricstate import SymmetricState

from support import keksets, sealing
from support.mock_token import MockToken
from support.ncr_ioctl import ECDSA, SIGNS, Device, N, refused
from support.paths import BUILD, ROOT, VM_RUN
from support.residue import Search, names
from support.token_wire import State

pytestmark = [pytest.mark.host, pytest.mark.full]

# A second lasts a minute, so that no search outlasts a session.
BOOT = f"""
echo 60000 >/sys/module/ncr/parameters/token_second_ms
grep ^key /var/lib/ncr/master.key
PYTHONPATH=tests exec python3 -X pycache_prefix={BUILD}/pycache tests/token-session/guest_proxy.py
"""
SCHEMES = {
    N.TYPE_EC_P256: ECDSA,
    N.TYPE_ED25519: {"algorithm": N.ALG_ED25519},
    N.TYPE_RSA: {"algorithm": N.ALG_RSA_PKCS1, "hash": N.HASH_SHA256},
}


class RemoteDevice(Device):
    def __init__(self, guest):
        self.guest, self.results, self.lock = guest, queue.Queue(), threading.Lock()
        self.master = bytes.fromhex(guest.stdout.readline().split()[1])
        self.near, self.far = socket.socketpair(type=socket.SOCK_SEQPACKET)
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._forward, daemon=True).start()

    def _say(self, *message):
        with self.lock:
            print(repr(message), file=self.guest.stdin, flush=True)

    def _listen(self):
        for kind, value in map(ast.literal_eval, self.guest.stdout):
            self.far.send(value) if kind == "datagram" else self.results.put((kind, value))
        self.results.put(("error", errno.EPIPE))

    def _forward(self):
        while datagram := self.far.recv(2048):
            self._say("datagram", datagram)

    def _ask(self, *message):
        self._say(*message)
        kind, value = self.results.get()
        if kind == "error":
            raise OSError(value, os.strerror(value))
        return value

    def call(self, command, **attrs):
        if command != "token_attach":
            return self._ask("call", command, attrs)
        self._say("attach", attrs)
        self.call("token_unlock")
        return self.near.detach()

    def read(self, command, room=N.MAX_CALL, **attrs):
        return self._ask("read", command, attrs | {"room": room})


@pytest.fixture(scope="module")
def ram(tmp_path_factory):
    path = tmp_path_factory.mktemp("guest") / "ram"
    yield path
    path.unlink()


@pytest.fixture(scope="module")
def handshakes():
    """Collects every shared secret, chaining key and handshake key that the token computes."""
    secrets, mix_key = [], SymmetricState.mix_key

    def recording(state, shared):
        mix_key(state, shared)
        secrets.extend([shared, state._ck, state._cipherstate._key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SymmetricState, "mix_key", recording)
        yield secrets


@pytest.fixture(scope="module")
def token(ram, handshakes):
    command = [VM_RUN, "--timeout=900", "--ram-file", ram, "sh", "-ec", BOOT]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as guest:
        try:
            with MockToken(RemoteDevice(guest)).running() as token:
                yield token
        finally:
            guest.stdin.close()
            guest.wait()
    assert guest.returncode == 0


def load_and_use(token, key_type):
    """Leaves a key loaded and a session open on it. Returns the session, and the key's secrets."""
    ncr = token.ncr
    key = ncr.generate(key_type, SIGNS, gate=N.GATE_TOKEN)
    ncr.sign(key, **SCHEMES[key_type])
    parts = sealing.open_gate(sealing.unseal(ncr.master, ncr.seal(key)), token.keks)
    if key_type == N.TYPE_ED25519:
        parts["expanded"] = hashlib.sha512(parts["secret"]).digest()
    secrets = {f"gated {key_type} {name}": value for name, value in parts.items()}
    return ncr.start(N.OP_SIGN, key, **SCHEMES[key_type]), secrets


def lock(token):
    token.ncr.call("token_lock")


def revoke(token):
    token.state = State.REVOKED
    token.ncr.read("token_attest", token=token.status.token)
    token.wait_for(N.TOKEN_REVOKED)


@pytest.mark.parametrize(
    ("leave", "types"), [(lock, [N.TYPE_EC_P256, N.TYPE_ED25519]), (revoke, list(SCHEMES))]
)
def test_departure_leaves_no_key(token, ram, handshakes, leave, types):
    token.ncr.call("token_unlock")
    token.wait_for(N.TOKEN_PRESENT)
    loaded = [load_and_use(token, key_type) for key_type in types]

    live = {"send": token.session.sender._key, "receive": token.session.receiver._key}
    gated = {name: value for _, secrets in loaded for name, value in secrets.items()}
    passing = [*handshakes, *token.directory_keys, *map(keksets.siv_key, token.directory_keys)]
    search = Search(live | gated | {f"passing {i}": value for i, value in enumerate(passing)})

    found = names(search.in_file(ram))
    assert found >= {*live, *(name for name in gated if name.endswith(("secret", "rsa_p")))}
    assert found <= {*live, *gated}, "handshake and directory keys go as soon as they are used"
    leave(token)
    assert search.in_file(ram) == []
    for session, _ in loaded:
        with refused(errno.ENOMEDIUM):
            token.ncr.read("session_final", session=session)
