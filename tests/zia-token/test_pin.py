# SPDX-License-Identifier: GPL-2.0-or-later
"""The token's PIN, its files and its memory."""

import os
import pty
import re
import resource
import subprocess
from pathlib import Path

import pytest
from nacl.exceptions import CryptoError

from support.paths import BUILD
from support.shell import wait_until
from support.token_wire import Service, State, Status
from support.zia_token import PIN, SEALED_HEAD, Program, reseal, unseal

pytestmark = pytest.mark.host


@pytest.fixture
def wrong(tmp_path):
    (tmp_path / "wrong").write_text("654321\n")
    return ["--pin-file", tmp_path / "wrong"]


def test_nothing_on_disk_opens_without_the_pin(domain, token, kek):
    state = (token.folder / "state").read_bytes()
    update, secrets = unseal(state, PIN)
    assert update == domain.update("phone").read_bytes()
    files = [path for path in token.folder.iterdir() if path.is_file() and path.name != "pin"]
    for path in files:
        assert not path.stat().st_mode & 0o077
        for secret in (domain.keks()[kek], secrets[:32], secrets[32:64]):
            assert secret not in path.read_bytes()
    with pytest.raises(CryptoError):
        unseal(state, "654321")


def test_lock_ends_service_and_unlock_resumes_it(token, host, session, kek):
    token.run("lock")
    assert session.state() == host.connect(token).state() == State.LOCKED
    assert session.ask(Service.MAKE_SET, kek) == (Status.NO_LEASE, b"")
    for command in ("hosts", "keks", "pair", "request"):
        assert "zia-token unlock" in token.run(command, status=7)
    token.unlock()
    assert session.done(Service.MAKE_SET, kek)


def test_an_unlock_lasts_a_day_or_as_asked(token, session, kek):
    assert round(token.status()["unlocked_for"] / 3600) == 24
    token.unlock("--for=10m")
    assert 0 < session.leases()[kek] <= 600_000
    token.unlock("--for=1s")
    wait_until(lambda: (token.folder / "log").read_text().endswith(": locked\n"))
    assert session.state() == State.LOCKED
    for time in ("0s", "31d", "5", "1h30m", "-1h", "99999999999999999999d"):
        assert "write 90s" in token.run("unlock", f"--for={time}", status=2)


def test_delays_double_from_the_third_wrong_pin(new_token, wrong):
    token = new_token()
    token.run("lock")
    said = []
    for _ in range(4):
        wait_until(lambda: not token.status()["pin_wait"])
        said.append(token.run("unlock", *wrong, status=6))
    assert [re.findall(r"wait (\d+)", text) for text in said] == [[], [], ["1"], ["2"]]
    assert token.status()["locked"]
    wait_until(lambda: not token.status()["pin_wait"])
    token.unlock()
    assert token.status()["wrong_pins"] == 0


@pytest.mark.parametrize(("count", "hours"), [("15", 1), ("18", 9), ("4000", 24), ("junk", 24)])
def test_the_delay_outlasts_a_restart_and_holds_for_the_right_pin(new_token, wrong, count, hours):
    token = new_token()
    token.run("unlock", *wrong, status=6)
    token.kill()
    assert (token.folder / "wrong-pins").read_text() == "1\n"
    (token.folder / "wrong-pins").write_text(count)
    try:
        assert "wrong PINs, wait" in token.run("unlock", "--pin-file", token.pin_file, status=5)
        assert token.status()["locked"] and round(token.status()["pin_wait"] / 3600) == hours
    finally:
        token.run("stop")


def test_a_guess_that_cannot_be_counted_is_not_tried(new_token):
    token = new_token()
    token.run("lock")
    (token.folder / "wrong-pins.new").mkdir()
    assert "cannot count" in token.run("unlock", "--pin-file", token.pin_file, status=8)
    assert token.status()["locked"]


def test_a_change_that_cannot_be_saved_does_not_happen(domain, token, session, kek):
    before = (token.folder / "state").read_bytes()
    (token.folder / "state.new").mkdir()
    domain.change("rotate", "user:alice")
    assert "cannot save its state" in domain.zia("domain", "deliver", status=7)
    assert (token.folder / "state").read_bytes() == before and list(session.leases()) == [kek]
    (token.folder / "state.new").rmdir()
    domain.zia("domain", "deliver")
    assert len(session.leases()) == 2


def test_changing_the_pin_needs_the_old_one(token, host, wrong, tmp_path):
    new = tmp_path / "new"
    new.write_bytes("\ufeffnew pässword for the otter \r\n".encode())
    token.run("change-pin", *wrong, "--new-pin-file", new, status=6)
    token.run("change-pin", "--pin-file", token.pin_file, "--new-pin-file", new, "--pin-cost=2")
    assert SEALED_HEAD.unpack_from((token.folder / "state").read_bytes())[4] == 2
    token.run("lock")
    token.run("unlock", "--pin-file", token.pin_file, status=6)
    token.pin_file.write_text("new pässword for the otter", encoding="utf-16")
    token.unlock()
    assert host.connect(token).state() == State.OK


@pytest.mark.parametrize(
    "weak", ["123456", "7391846205", "xk7qp2", "password1234", "open sesame", "пароль", "ab" * 500]
)
def test_a_pin_that_a_computer_could_guess_is_refused(new_token, tmp_path, weak):
    token, fresh = new_token(), Program("zia-token", {"ZIA_TOKEN": tmp_path / "fresh"})
    before, new = (token.folder / "state").read_bytes(), tmp_path / "new"
    new.write_text(weak)
    assert "could guess" in fresh("setup", "--interface=lo", "--pin-file", new, status=6)
    change = ["change-pin", "--pin-file", token.pin_file, "--new-pin-file", new]
    assert "could guess" in token.run(*change, status=6)
    assert (token.folder / "state").read_bytes() == before and not (tmp_path / "fresh").exists()
    new.write_text("q7mz2xk9vb")
    token.run(*change)


COMPOSED, DECOMPOSED, MIXED = "cr\xe8me br\xfb", "cre\u0300me bru\u0302", "cr\xe8me bru\u0302"


@pytest.mark.parametrize(
    ("stored", "typed"),
    [("123456", "123456"), (COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED), (MIXED, MIXED)],
)
def test_a_pin_that_exists_unlocks_however_weak_or_spelt(new_token, stored, typed):
    token = new_token()
    token.run("stop")
    reseal(token.folder / "state", PIN, stored)
    token.pin_file.write_text(typed + "x")
    token.run("unlock", "--pin-file", token.pin_file, status=6)
    assert token.status()["wrong_pins"] == 1
    token.pin_file.write_text(typed)
    token.unlock()


def test_a_new_pin_is_composed(new_token, tmp_path):
    token, new = new_token(), tmp_path / "new"
    new.write_text(f"{MIXED} {PIN}")
    token.run("change-pin", "--pin-file", token.pin_file, "--new-pin-file", new)
    assert unseal((token.folder / "state").read_bytes(), f"{COMPOSED} {PIN}")


def test_the_pin_is_typed_unseen(new_token):
    token = new_token()
    token.run("lock")
    ours, theirs = pty.openpty()
    words, variables = [*token.run.words, "unlock"], token.run.variables
    with subprocess.Popen(words, env=variables, stdin=theirs, stdout=theirs) as command:
        assert os.read(ours, 100) == b"PIN: "
        os.write(ours, PIN.encode() + b"\n")
    assert command.returncode == 0 and PIN.encode() not in os.read(ours, 1000)
    assert not token.status()["locked"]
    os.close(ours)
    os.close(theirs)


def test_damaged_and_newer_states_are_named(new_token):
    token = new_token()
    token.run("stop")
    assert "not running" in token.run("status", status=7)
    state = token.folder / "state"
    good = state.read_bytes()
    huge_cost = good[:12] + b"\xff" * 4 + good[16:]
    for bad, message in [
        (good[:4] + b"\2" + good[5:], "unknown version"),
        (good[:50], "damaged"),
        (huge_cost, "damaged"),
    ]:
        state.write_bytes(bad)
        assert message in token.run("run", status=6)
    state.write_bytes(good)
    token.unlock()


def test_settings_are_read_as_editors_save_them(new_token):
    token = new_token()
    assert "running already" in token.run("run", status=4)
    token.run("stop")
    settings = token.folder / "settings"
    settings.write_text("interface lo\nport 70000\n")
    assert "line 2: 'port 70000'" in token.run("run", status=6)
    settings.write_bytes(b"\xef\xbb\xbf\r\n\tInterface\tlo  # near\r\nport 0")
    token.unlock()
    assert token.status()["listening"] and f"port {token.status()['port']}" in settings.read_text()


def test_setup_refuses_bad_input_and_overwrites_nothing(new_token, tmp_path):
    token, fresh = new_token(), Program("zia-token", {"ZIA_TOKEN": tmp_path / "fresh"})
    (tmp_path / "short").write_text("12345\n")
    assert "has a token already" in token.run("setup", "--interface=lo", status=4)
    assert "no interface 'wlan77'" in fresh("setup", "--interface=wlan77", status=3)
    assert "--pin-file" in fresh("setup", "--interface=lo", status=6)
    short = ["--pin-file", tmp_path / "short"]
    assert "too short" in fresh("setup", "--interface=lo", *short, status=6)
    assert "'zia-token setup' makes one" in fresh("unlock", status=3)
    assert not (tmp_path / "fresh").exists()


def test_the_daemon_locks_memory_and_dumps_no_core(token):
    locked = re.findall(r"VmLck:\s+(\d+)", Path(f"/proc/{token.pid}/status").read_text())
    assert 0 < int(locked[0]) <= 256
    assert resource.prlimit(token.pid, resource.RLIMIT_CORE) == (0, 0)


def test_the_token_needs_nothing_of_the_hosts():
    needed = subprocess.check_output(["readelf", "-d", BUILD / "userspace/zia-token/zia-token"])
    assert b"libsodium" in needed and b"libncr" not in needed
