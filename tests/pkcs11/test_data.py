# SPDX-License-Identifier: GPL-2.0-or-later
"""Private data objects rest sealed."""

import errno
import os
import subprocess
from pathlib import Path

import pytest

from support import libncr
from support.cryptoki import C
from support.ncr_ioctl import as_user, refused
from support.tokens import STORE, WWW_DATA, fails

SECRET = b"the passphrase of a disk"
DATA = {"CLASS": C.CKO_DATA, "TOKEN": True}
# CKA_APPLICATION, and CKA_PRIVATE as true.
PRIVATE = bytes.fromhex("01 00000010 00000001 61 00000002 00000001 01")


def in_the_clear(value=SECRET, store=STORE):
    return any(value in path.read_bytes() for path in store.rglob("*.data"))


@pytest.mark.parametrize("attrs", [{"PRIVATE": True}, {}])
def test_private_data_is_sealed_and_public_data_is_not(session, attrs):
    handle = session.create(**DATA, **attrs, VALUE=SECRET)
    assert not in_the_clear()
    assert (session.get(handle, "VALUE"), session.get(handle, "PRIVATE")) == (SECRET, True)
    assert session.find(VALUE=SECRET) == [handle]
    session.create(**DATA, PRIVATE=False, VALUE=SECRET)
    assert in_the_clear()


def test_it_stays_sealed_through_every_change(session):
    brief = session.create(CLASS=C.CKO_DATA, PRIVATE=False, VALUE=SECRET)
    handle = session.copy(brief, TOKEN=True, PRIVATE=True)
    session.set(handle, LABEL="renamed")
    copies = [handle, session.copy(handle), session.copy(handle, TOKEN=False)]
    assert not in_the_clear()
    assert [session.get(copy, "VALUE") for copy in copies] == [SECRET] * 3
    for value in (SECRET[::-1], b"", SECRET.ljust(1 << 20)):
        session.set(handle, VALUE=value)
        assert session.get(handle, "VALUE") == value
        assert not value or not in_the_clear(value)


def test_a_search_seals_what_was_stored_in_the_clear(session):
    libncr.Store(STORE).add(libncr.Object.new("DATA", LABEL=b"old", VALUE=SECRET, PKCS11=PRIVATE))
    assert in_the_clear()
    [handle] = session.find(LABEL="old")
    assert not in_the_clear()
    assert (session.get(handle, "VALUE"), session.get(handle, "APPLICATION")) == (SECRET, b"a")


def test_root_seals_a_users_data_for_that_user():
    home, ncr = Path("/run/data-store"), libncr.Ncr()
    home.mkdir(0o700)
    os.chown(home, WWW_DATA, WWW_DATA)
    store = libncr.Store(home)
    with as_user(WWW_DATA):
        store.add(libncr.Object.new("DATA", VALUE=SECRET, PKCS11=PRIVATE))
    [item] = store.find()
    assert [libncr.call("object_seal", item, ncr) for _ in "ab"] == [1, 0]
    store.update(item)
    assert not in_the_clear(store=home)
    with as_user(WWW_DATA):
        assert libncr.get_bytes("object_read_data", *store.find(), ncr) == SECRET
    with as_user(WWW_DATA + 1), refused(errno.EACCES):
        libncr.get_bytes("object_read_data", item, ncr)
    subprocess.run(["rm", "-r", home], check=True)


def test_data_under_another_objects_key_is_an_error(session):
    handles = [session.create(**DATA, LABEL=label, VALUE=SECRET) for label in "ab"]
    store = libncr.Store(STORE)
    [a], [b] = store.find(b"a"), store.find(b"b")
    a["DATA_KEY"] = b["DATA_KEY"]
    store.update(a)
    with fails("DEVICE_ERROR"):
        session.get(handles[0], "VALUE")
    assert session.get(handles[1], "VALUE") == SECRET
