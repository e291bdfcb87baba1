# SPDX-License-Identifier: GPL-2.0-or-later
"""Token-gated keys through ncrtool, PKCS#11, ssh and nginx."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_ulong, create_string_buffer

import pytest

from support import https, manual
from support.cryptoki import INSTALLED, SLOT_FREE, SLOT_GATED, SLOT_GATED_EXTRA, C, Error, Module
from support.mock_token import MockToken
from support.ncr_ioctl import N
from support.shell import Shell, is_listening, wait_until
from support.tokens import CURVES, STORE, WWW_DATA

pytestmark = pytest.mark.icount

GATED_SLOTS = [SLOT_GATED, SLOT_GATED_EXTRA]
DIGEST = bytes(32)


@pytest.fixture
def shell(tmp_path):
    yield Shell(tmp_path, module=INSTALLED)
    for entry in STORE.glob("*"):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


@pytest.fixture
def module(token, shell):
    with Module() as module:
        yield module


def slot_flags(module, slot):
    info = create_string_buffer(128)
    module.call("GetSlotInfo", slot, info)
    return c_ulong.from_buffer(info, 96).value


def event(module, flags=C.CKF_DONT_BLOCK):
    slot = c_ulong()
    code = module.code("WaitForSlotEvent", flags, byref(slot), None)
    return slot.value if code == "CKR_OK" else code


def events(module):
    return list(iter(lambda: event(module), "CKR_NO_EVENT"))


def test_ncrtool_signs_only_while_the_token_is_near(token, shell):
    shell.run("ncrtool generate login --type ec:p256 --token", "echo text >message")
    sign = "ncrtool sign login <message >signature"
    shell.run(sign, "cp signature first")
    token.leave()
    assert "which is away or locked; bring it near" in shell.run(f"{sign} || [ $? = 7 ]")
    assert "sign,verify,token" in shell.run("ncrtool list")
    shell.run("ncrtool rotate-master", "ncrtool public login >public.pem")
    token.come_back()
    verify = "openssl dgst -sha256 -verify public.pem -signature"
    shell.run(sign, f"{verify} first message", f"{verify} signature message")


@pytest.mark.full
def test_an_existing_key_is_stored_behind_the_gate(token, shell):
    shell.run(
        "openssl genpkey -algorithm ed25519 -out key.pem",
        "ncrtool store old key.pem --token",
        "openssl pkeyutl -sign -rawin -inkey key.pem -in key.pem -out expected",
        "ncrtool sign old <key.pem | cmp - expected",
    )
    assert shell.run("ncrtool uri old").startswith("pkcs11:token=NCR-gated-extra;")
    token.leave()
    assert "away" in shell.fail("ncrtool sign old <key.pem")


def test_gated_keys_and_their_certificates_are_on_the_removable_tokens(module, shell):
    shell.run(
        "ncrtool generate plain --type ec:p256",
        "ncrtool generate tls --type ec:p256 --token",
        "ncrtool generate ssh --type ed25519 --token",
        "ncrtool cert tls --subject CN=localhost",
    )
    sessions = [module.open(slot) for slot in module.slots() if slot != SLOT_FREE]
    labels = [[session.get(found, "LABEL") for found in session.find()] for session in sessions]
    assert labels == [[b"plain"] * 2, [], [b"tls"] * 3, [b"ssh"] * 2]


def test_the_removable_tokens_come_and_go_and_sessions_outlast_that(token, module):
    session, (generator, curve) = module.open(SLOT_GATED), CURVES["p256"]
    public, key = session.generate_pair(generator, {"EC_PARAMS": curve}, {"TOKEN": True})
    assert slot_flags(module, SLOT_GATED) == C.CKF_REMOVABLE_DEVICE | C.CKF_TOKEN_PRESENT
    assert events(module) == []

    token.leave()
    assert (events(module), module.slots()) == (GATED_SLOTS, [0, 1, SLOT_FREE])
    assert list(module.array(c_ulong, "GetSlotList", False)) == [0, 1, *GATED_SLOTS, SLOT_FREE]
    flags = [slot_flags(module, slot) for slot in range(4)]
    assert flags == [C.CKF_TOKEN_PRESENT] * 2 + [C.CKF_REMOVABLE_DEVICE] * 2
    with pytest.raises(Error, match="CKR_TOKEN_NOT_PRESENT"):
        module.open(SLOT_GATED)
    with pytest.raises(Error, match="CKR_DEVICE_REMOVED"):
        session.once("Sign", "ECDSA", key, DIGEST)
    module.call("CloseAllSessions", SLOT_GATED_EXTRA)

    token.come_back()
    assert events(module) == GATED_SLOTS
    session.verify("ECDSA", public, DIGEST, session.once("Sign", "ECDSA", key, DIGEST))
    with pytest.raises(Error, match="CKR_TEMPLATE_INCONSISTENT"):
        session.generate("AES_KEY_GEN", VALUE_LEN=32)


def test_an_absence_that_nobody_saw_is_still_an_event(token, module):
    token.leave()
    token.come_back()
    assert events(module) == GATED_SLOTS


def test_a_waiter_wakes_for_an_event_or_for_the_end(token):
    module = Module()
    with ThreadPoolExecutor() as pool:
        with module:
            assert module.code("WaitForSlotEvent", 0, None, None) == "CKR_ARGUMENTS_BAD"
            waiters = [pool.submit(event, module, 0) for _ in range(3)]
            time.sleep(3)
            assert not any(waiter.done() for waiter in waiters)
            token.leave()
            wait_until(lambda: sum(waiter.done() for waiter in waiters) == 2)
        results = {waiter.result() for waiter in waiters}
    assert results == {*GATED_SLOTS, "CKR_CRYPTOKI_NOT_INITIALIZED"}


@pytest.mark.full
def test_an_ssh_agent_logs_in_only_while_the_token_is_near(token, shell):
    shell.run(
        "ncrtool generate login --type ec:p256 --token",
        "ncrtool public login --format ssh >login.pub",
        "ssh-keygen -q -t ed25519 -N '' -f host",
        "mkdir -p /run/sshd",
    )
    sshd = (
        "/usr/sbin/sshd -De -f /dev/null -p 2222 -h $PWD/host -o ListenAddress=127.0.0.1"
        " -o AuthorizedKeysFile=$PWD/login.pub -o StrictModes=no"
    )
    ssh = (
        "ssh -F none -p 2222 -o BatchMode=yes -o StrictHostKeyChecking=no"
        " -o UserKnownHostsFile=known -o KexAlgorithms=curve25519-sha256 127.0.0.1 whoami"
    )
    shell.variables["SSH_AUTH_SOCK"] = str(shell.folder / "agent")
    with shell.serving(f'ssh-agent -D -a "$SSH_AUTH_SOCK" & {sshd}', 2222):
        wait_until((shell.folder / "agent").exists)
        shell.run('ssh-add -s "$module"')
        assert shell.run(ssh).splitlines()[-1] == "root"
        token.leave()
        assert "Permission denied (publickey" in shell.fail(ssh)
        token.come_back()
        assert shell.run(ssh).splitlines()[-1] == "root"


@pytest.mark.full
def test_nginx_serves_only_while_the_token_is_near(ncr, shell):
    certificate = shell.folder / "ca.crt"
    with MockToken(ncr, WWW_DATA).running() as token:
        token.wait_for(N.TOKEN_PRESENT)
        shell.run(
            "ncrtool generate web --type ec:p256 --token --owner www-data",
            "setpriv --reuid www-data ncrtool csr web --subject CN=localhost >web.csr",
            "openssl req -x509 -newkey ed25519 -noenc -subj /CN=CA -keyout ca.key -out ca.crt"
            " -addext keyUsage=keyCertSign",
            "openssl req -in web.csr -CA ca.crt -CAkey ca.key -copy_extensions copy"
            " -out /etc/nginx/web.crt",
            *manual.sections("nginx.md")["Configure nginx"],
        )
        https.assert_serves(443, certificate)
        token.leave()
        with pytest.raises(OSError, match="SSL"):
            https.fetch(443, certificate)
        token.come_back()
        https.assert_serves(443, certificate)
    shell.run("kill $(</run/nginx.pid)")
    wait_until(lambda: not is_listening(443))
