# SPDX-License-Identifier: GPL-2.0-or-later
"""Forks, other users, threads, and what other processes do to the store."""

import _ctypes
import ctypes
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.children import as_user
from support.cryptoki import INSTALLED, C, Error, Module
from support.ncr_ioctl import setting
from support.paths import BUILD
from support.stall import stalling_page
from support.tokens import MESSAGE, STORE, WWW_DATA, fails, ncrtool, pair, secret, signs

PRIVATE = {"CLASS": C.CKO_PRIVATE_KEY}


def halves(session, label):
    """The private key and the public key."""
    [key] = session.find(LABEL=label, **PRIVATE)
    [public] = session.find(LABEL=label, CLASS=C.CKO_PUBLIC_KEY)
    return key, public


def served_key(session, label="web", owner="www-data"):
    """A key that root has loaded and used, as a server's master has."""
    ncrtool("generate", label, "--type", "ec:p256", "--owner", owner)
    handles = halves(session, label)
    signs(session, *handles)
    return handles


@pytest.mark.parametrize("way", ["inherited handles", "initialize", "finalize and initialize"])
def test_a_worker_signs_and_its_master_is_unharmed(module, session, way):
    handles = served_key(session)
    brief = pair(session)[::-1]
    session.login()
    session.init("Digest", "SHA256")
    session.call("DigestUpdate", MESSAGE, 100)

    def worker():
        if way == "inherited handles":
            assert session.code("DigestUpdate", MESSAGE, 1) == "CKR_OPERATION_NOT_INITIALIZED"
            signs(session, *handles)
        else:
            if way != "initialize":
                module.call("Finalize", None)
            module.call("Initialize", None)
            assert module.code("Initialize", None) == "CKR_CRYPTOKI_ALREADY_INITIALIZED"
            fresh = module.open()
            fresh.login()
            assert fresh.find(TOKEN=False) == []
            signs(fresh, *halves(fresh, "web"))
        module.call("Finalize", None)

    as_user(WWW_DATA, worker)
    signs(session, *handles)
    signs(session, *brief)
    assert session.output("DigestFinal") == session.once("Digest", "SHA256", 0, MESSAGE)


def test_a_daemon_that_closes_its_descriptors_still_signs(session):
    key, public = served_key(session)

    def daemon():
        os.closerange(3, 256)
        signs(session, key, public)

    as_user(0, daemon)


def test_a_worker_signs_after_its_master_has_finalized(module, session):
    key, public = served_key(session)
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.read(reader, 1)
            signs(session, key, public)
            os._exit(0)
        finally:
            os._exit(1)
    module.call("Finalize", None)
    module.call("Initialize", None)
    os.write(writer, b"x")
    assert os.waitpid(pid, 0)[1] == 0


@pytest.mark.parametrize("by", ["LABEL", "ID", "handle"])
def test_another_users_key_is_hidden_and_the_log_says_how_to_mend_that(session, capfd, by):
    label = f"it's\n{by}"
    public, key = pair(session, TOKEN=True, LABEL=label, ID=b"id")
    signs(session, key, public)

    def worker():
        for _ in range(3):
            if by == "handle":
                with fails("KEY_FUNCTION_NOT_PERMITTED"):
                    signs(session, key, public)
            else:
                assert session.find(**PRIVATE, **{by: label if by == "LABEL" else b"id"}) == []
        assert session.find() == [public]

    as_user(WWW_DATA, worker)
    [line] = capfd.readouterr().err.splitlines()
    assert line.endswith(rf"run as root: ncrtool chown $'it\x27s\x0a{by}' www-data")
    subprocess.run(["bash", "-c", line.split("run as root: ")[1]], check=True)
    as_user(WWW_DATA, lambda: signs(session, key, public))


def test_rewriting_keeps_the_owner(session):
    key, public = served_key(session)
    session.set(public, LABEL="renamed")
    session.set(key, LABEL="renamed", EXTRACTABLE=False)
    ncrtool("generate", "aes", "--type", "aes:256", "--owner", "www-data")
    session.set(*session.find(LABEL="aes"), ENCRYPT=False)

    def worker():
        assert halves(session, "renamed") == (key, public)
        signs(session, key, public)
        assert session.once("Decrypt", "AES_ECB", *session.find(LABEL="aes"), bytes(16))
        with fails("TOKEN_WRITE_PROTECTED"):
            session.destroy(key)

    as_user(WWW_DATA, worker)


def test_a_user_writes_to_a_store_of_their_own(session):
    home = Path("/var/www")
    home.mkdir(exist_ok=True)
    os.chown(home, WWW_DATA, WWW_DATA)
    try:
        assert session.find() == []
        as_user(WWW_DATA, lambda: pair(session, TOKEN=True, LABEL="mine"))
        as_user(WWW_DATA, lambda: signs(session, *halves(session, "mine")))
        assert session.find() == []
    finally:
        shutil.rmtree(home)


def test_ncr_store_is_read_once_and_the_module_unloads(session, tmp_path, monkeypatch):
    pair(session, TOKEN=True, LABEL="system")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NCR_STORE", "elsewhere")
    with Module(shutil.copy(INSTALLED, tmp_path)) as other:
        monkeypatch.undo()
        assert other.open().find() == []
        pair(other.open(), TOKEN=True, LABEL="other")
    with other:
        assert len(other.open().find(LABEL="other")) == 2
    assert (tmp_path / "elsewhere").is_dir()

    assert str(tmp_path) in Path("/proc/self/maps").read_text()
    _ctypes.dlclose(other.library._handle)
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()
    as_user(0, lambda: signs(session, *halves(session, "system")))


def test_other_processes_changes_show_at_once(session):
    assert session.find(LABEL="web") == []
    key, public = served_key(session, owner="root")
    as_user(0, lambda: session.set(key, LABEL="moved", ID=b"new"))
    assert session.get(key, "LABEL") == b"moved"
    assert session.find(ID=b"new") == [key]
    signs(session, key, public)

    ncrtool("delete", "moved")
    with fails("KEY_HANDLE_INVALID"):
        signs(session, key, public)
    ncrtool("generate", "moved", "--type", "ec:p256")
    with fails("OBJECT_HANDLE_INVALID"):
        session.get(key, "LABEL")
    assert key not in halves(session, "moved")


def test_a_damaged_file_is_logged_and_hides_no_other(session, capfd):
    session.create(CLASS=C.CKO_DATA, TOKEN=True, LABEL="bad", PRIVATE=False, VALUE=MESSAGE)
    good = session.create(CLASS=C.CKO_DATA, TOKEN=True, LABEL="good")
    [path] = (p for p in STORE.rglob("*") if p.is_file() and MESSAGE in p.read_bytes())
    path.write_bytes(path.read_bytes()[:-1])
    assert session.find() == [good]
    assert str(path) in capfd.readouterr().err


def test_a_files_name_stays_text_in_the_log(session, capfd):
    session.create(CLASS=C.CKO_DATA, TOKEN=True, LABEL="odd", VALUE=MESSAGE)
    [path] = STORE.glob("odd/*")
    path.write_bytes(b"damaged")
    path.parent.rename(STORE / "é\x7f\x9b\u202e\udcff鍵")
    assert session.find() == []
    assert "/é???????鍵/" in capfd.readouterr().err


def test_more_keys_than_the_kernel_has_handles_for(session):
    with setting("max_keys", "4"):
        keys = [secret(session, "AES", bytes([i] * 16), TOKEN=True) for i in range(10)]
        assert len({session.once("Encrypt", "AES_ECB", key, bytes(16)) for key in keys}) == 10
        brief = [secret(session, "AES", bytes(16)) for _ in range(4)]
        with fails("DEVICE_MEMORY"):
            secret(session, "AES", bytes(16))
        session.destroy(brief[0])
        secret(session, "AES", bytes(16))


def test_a_handle_is_never_given_out_twice(module, session):
    seen = set()
    for _ in range(2):
        opened = [module.open() for _ in range(140)]
        assert len({each.handle for each in opened} - seen) == len(opened)
        seen |= {each.handle for each in opened}
        for each in opened:
            each.call("CloseSession")
    old = secret(session, "GENERIC_SECRET", MESSAGE)
    session.destroy(old)
    new = secret(session, "GENERIC_SECRET", MESSAGE)
    assert session.once("Sign", "SHA256_HMAC", new, MESSAGE)
    for wrong in (old, 0, new + (1 << 24), (1 << 24) - 1, (1 << 64) - 1):
        with fails("KEY_HANDLE_INVALID"):
            session.init("Sign", "SHA256_HMAC", wrong)
    module.open()
    with fails("SESSION_HANDLE_INVALID"):
        opened[-1].call("CloseSession")


def test_an_item_outlasts_a_claim_that_takes_no_lock():
    subprocess.run([BUILD / "tests/pkcs11/claims"], check=True)


def test_a_thread_that_is_in_the_kernel_holds_up_nobody(module, session):
    public, key = pair(session, TOKEN=True)
    stalled, signature = module.open(), ctypes.create_string_buffer(64)
    stalled.init("Sign", "ECDSA", key)
    with ThreadPoolExecutor() as pool, stalling_page() as (digest, wait):
        room = ctypes.pointer(ctypes.c_ulong(64))
        signing = pool.submit(stalled.call, "Sign", digest, 32, signature, room)
        wait()
        signs(session, key, public)
        as_user(0, lambda: signs(stalled, key, public))
        session.destroy(key)
        closing = pool.submit(stalled.call, "CloseSession")
        assert not signing.done()
    signing.result()
    closing.result()
    session.verify("ECDSA", public, bytes(32), signature.raw)


def test_threads_sign_while_others_fork_and_rename(module, session):
    public, key = pair(session, TOKEN=True)
    stop = threading.Event()

    def signer():
        own, count = module.open(), 0
        while not stop.is_set() or not count:
            signs(own, key, public)
            count += 1
        return count

    with ThreadPoolExecutor() as pool:
        signers = [pool.submit(signer) for _ in range(3)]
        try:
            for i in range(5):
                session.set(key, LABEL=str(i))
                as_user(0, lambda: (signs(session, key, public), module.call("Finalize", None)))
        finally:
            stop.set()
        assert all(future.result() for future in signers)


@pytest.mark.parametrize(
    ("end", "code"),
    [("destroy", "CKR_KEY_HANDLE_INVALID"), ("close", "CKR_SESSION_HANDLE_INVALID")],
)
def test_ending_things_under_another_thread(module, session, end, code):
    def signer(victim, key, started):
        try:
            while True:
                victim.once("Sign", "SHA512_HMAC", key, bytes(1 << 18))
                started.set()
        except Error as error:
            return str(error)
        finally:
            started.set()

    with ThreadPoolExecutor() as pool:
        for _ in range(5):
            victim, started = module.open(), threading.Event()
            key = secret(session, "GENERIC_SECRET", MESSAGE)
            result = pool.submit(signer, victim, key, started)
            started.wait()
            session.destroy(key) if end == "destroy" else victim.call("CloseSession")
            assert result.result() == code
