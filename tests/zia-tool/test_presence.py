# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands that deal with tokens: init, status, lock and events."""

import json
import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import keksets
from support import token_wire as wire
from support.mock_token import EVENT, GROUP, USER, MockToken, new_ref
from support.ncr_ioctl import N
from support.processor import SYS_READ
from support.shell import wait_until
from zia_command import (
    ALICE,
    BOB,
    CONFLICT,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    USAGE,
    ZIA,
    fails,
    how,
    status,
    zia,
)

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("folder")]

TRUSTED, RETIRED = 1, 2


class NamedToken(MockToken):
    def __init__(self, ncr, uid):
        super().__init__(ncr, uid)
        self.rows = {self.kek: (USER, 0, b"user:alice")}

    def add(self, name, flags=0):
        ref = new_ref()
        self.rows[ref] = (GROUP, flags, name)
        self.keks = self.keks | {ref: os.urandom(32)}
        return ref

    def _list(self, _):
        return b"".join(wire.KEK_INFO.pack(ref, *row) for ref, row in self.rows.items())


@pytest.fixture
def token(ncr):
    with NamedToken(ncr, ALICE).running() as running:
        running.wait_for(N.TOKEN_PRESENT)
        yield running


@pytest.fixture
def mounted(token):
    zia("init lower", uid=ALICE)
    Path("plain").mkdir()
    zia("mount lower plain")


def keks_of(lower):
    (path,) = Path(lower).glob(".zia/*.copy")
    return keksets.refs(path.read_bytes())


@pytest.mark.full
def test_init_finds_keks_by_name(token):
    staff = token.add(b"group:staff")
    token.add(b"group:staff", RETIRED)
    token.add(b"group:lab")
    token.wait(lambda now: now.kek_count == 4)
    zia("init own", uid=ALICE)
    zia("init shared --kek user,staff --kek group:staff", uid=ALICE)
    assert (keks_of("own"), set(keks_of("shared"))) == ([token.kek], {token.kek, staff})
    fails(CONFLICT, "'group' fits several KEKs", "init x --kek group", uid=ALICE)
    fails(NOT_FOUND, "it has user:alice, group:staff, group:lab", "init x --kek no", uid=ALICE)
    fails(USAGE, "--kek is empty", "init x --kek ,", uid=ALICE)
    fails(NOT_READY, "root has no token", "init x")
    token.leave()
    fails(NOT_READY, "give it its PIN", "init x", uid=ALICE)


def write_as_alice():
    command = ["dd", "if=/dev/zero", "of=plain/file", "bs=64k", "count=1", "status=none"]
    subprocess.run(command, check=True, **how(ALICE))


def test_status_follows_the_token(token, mounted, folder):
    write_as_alice()
    now = status(uid=ALICE)
    (seen,), (volume,) = now["tokens"], now["volumes"]
    assert (seen["name"], seen["uid"], seen["state"]) == ("mock token", ALICE, "present")
    assert seen["attestation"] is None
    (kek,) = seen["keks"]
    assert (kek["name"], kek["id"], kek["epoch"]) == ("user:alice", token.kek[:16].hex(), 1)
    assert kek["lease_ms"] > 0
    assert (volume["path"], volume["lower"]) == (f"{folder}/plain", f"{folder}/lower")
    assert (volume["state"], volume["keks"][0]["name"]) == ("open", "user:alice")
    assert (volume["plaintext_bytes"], volume["pinned_pages"]) == (65536, 0)
    assert now["init_on_free"] is False
    text = zia("status", uid=ALICE)
    for part in "user:alice (epoch 1): leased", "64 KiB now", "init_on_free is off":
        assert part in text
    assert status()["volumes"][0]["state"] == "open"
    stranger = status(uid=BOB)
    assert (stranger["tokens"], stranger["volumes"][0]["state"]) == ([], "unknown")

    token.leave()
    (volume,) = status(uid=ALICE)["volumes"]
    assert (volume["state"], volume["plaintext_bytes"], volume["cached_keys"]) == ("locked", 0, 0)
    assert "why          the token is locked; give it its PIN" in zia("status", uid=ALICE)
    fails(NOT_READY, "is locked to you", "fsck plain", uid=ALICE)


@pytest.mark.full
def test_status_shows_a_kek_that_waits_for_attestation(token):
    trusted = token.add(b"group:\x1b[2J", TRUSTED)
    token.lease = lambda ref: 0 if ref == trusted else 60_000
    token.wait(lambda now: now.kek_count == 2)
    text = zia("status")
    assert "group:\\x1b[2J (epoch 1, trusted): not leased" in text
    (seen,) = status()["tokens"]
    assert f"attestation  {seen['attestation']['text']}\n" in text
    assert "zia-attest" in seen["attestation"]["text"]


def test_lock_holds_until_unlock(token, mounted):
    write_as_alice()
    fails(NOT_READY, "has no token to lock", "lock", uid=BOB)
    fails(REFUSED, "only root can name another user", f"lock --user {ALICE}", uid=BOB)
    zia("lock", uid=ALICE)
    now = status(uid=ALICE)
    assert (now["tokens"][0]["state"], now["volumes"][0]["plaintext_bytes"]) == ("held", 0)
    zia(f"unlock --user {ALICE}")
    token.wait_for(N.TOKEN_PRESENT)
    write_as_alice()


@contextmanager
def following(*words, **variables):
    with subprocess.Popen(words, stdout=subprocess.PIPE, **how(ALICE, **variables)) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_user_departs_with_the_last_token(token, ncr):
    with NamedToken(ncr, ALICE).running() as second:
        second.wait_for(N.TOKEN_PRESENT)
        with following(ZIA, "events", "--json", "--on", "start,departure,return") as process:

            def next_event():
                event = json.loads(process.stdout.readline())
                return event["event"], event["token"], event["state"]

            assert next_event() == ("start", token.status.token, "present")
            assert next_event() == ("start", second.status.token, "present")
            token.leave()
            second.leave()
            token.come_back()
            assert next_event() == ("departure", second.status.token, "locked")
            assert next_event() == ("return", token.status.token, "present")


@pytest.mark.full
def test_a_hook_that_fails_stops_nothing(token):
    hook = 'echo "$ZIA_EVENT $ZIA_STATE $ZIA_USER $ZIA_TOKEN_NUMBER"; false'
    with following(ZIA, "events", "--exec", hook) as process:
        assert process.stdout.readline().decode() == f"start present {ALICE} {token.status.token}\n"
        token.leave()
        assert process.stdout.readline().startswith(b"departure locked ")


def waits_for_events(pid):
    """It is in read(), with room for one event."""
    call = Path(f"/proc/{pid}/syscall").read_text().split()
    return call[0] == str(SYS_READ) and int(call[3], 16) == EVENT.size


def test_the_unit_locks_the_screen_on_departure(token, folder):
    Path("loginctl").write_text('#!/bin/sh\necho "$@"\n')
    Path("loginctl").chmod(0o755)
    unit = Path("/usr/lib/systemd/user/zia-presence.service").read_text()
    words = shlex.split(unit.split("ExecStart=")[1].splitlines()[0])
    with following(*words, PATH=str(folder)) as process:
        wait_until(lambda: waits_for_events(process.pid))
        token.leave()
        assert process.stdout.readline() == b"lock-session\n"
