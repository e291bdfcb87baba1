# SPDX-License-Identifier: GPL-2.0-or-later
"""The recovery code in place of the token, and being told why the files are locked."""

import errno
import json
import os
import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from support.children import as_user
from support.kernel_features import CAN_REHEARSE_SUSPEND
from support.ncr_ioctl import refused, setting
from support.shell import Shell, wait_until
from support.trees import contents
from support.zia import run

BAD_INPUT, REFUSED = 6, 5
UNLOCK = "zia unlock --recovery --password-file"


@pytest.fixture
def locked(laptop, home):
    laptop.alice("mkdir folder; echo precious >folder/file")
    laptop.lock()
    yield home / "folder/file"
    laptop.lock()


def as_alice(script):
    return Shell(Path("/"), "alice").run(script)


def has_loan(laptop):
    return any(token["name"] == "recovery" for token in laptop.tokens())


def test_she_opens_her_own_files_and_the_token_opens_what_she_then_made(laptop, locked):
    with laptop.waiting(f"grep -q precious {locked}"):
        assert "open for 8 hours" in as_alice(f"{UNLOCK} {laptop.code_file}")
    laptop.alice("mkdir later; echo more >later/file; mkdir again; zia rekey again --kek user")
    assert "unlock       8 hours left" in as_alice("zia status")
    as_alice("zia lock; zia unlock")
    wait_until(lambda: not has_loan(laptop))
    laptop.unlock()
    assert laptop.alice("cat later/file; ls again") == "more\n"


def test_gated_keys_open_too(laptop, locked, tmp_path):
    store = f"--store {locked.parents[2]}/keys"
    laptop.unlock()
    as_alice(f"ncrtool generate gated --type ec:p256 --token {store}")
    laptop.lock()
    sign = f"ncrtool sign gated {store} </dev/null >/dev/null"
    assert "token" in Shell(Path("/"), "alice").fail(sign)
    as_alice(f"{UNLOCK} {laptop.code_file}; {sign}")


def lock(laptop):
    as_alice("zia lock")


def let_it_run_out(laptop):
    run(*UNLOCK.split(), laptop.code_file, "--user=alice", "--for=1s")


def suspend(laptop):
    if not CAN_REHEARSE_SUSPEND:
        pytest.skip("this kernel cannot rehearse a suspend")
    with setting("/sys/module/suspend/parameters/pm_test_delay", 0):
        Path("/sys/power/pm_test").write_text("freezer")
        Path("/sys/power/state").write_text("freeze")
        Path("/sys/power/pm_test").write_text("none")


@pytest.mark.parametrize("end", [lock, let_it_run_out, suspend])
def test_it_ends_for_good_and_leaves_nothing_on_the_disk(laptop, locked, end):
    folders = laptop.site.domain.folder, laptop.site.domain.host, Path("/var/lib/ncr")
    before = [contents(folder) for folder in folders]
    run(*UNLOCK.split(), laptop.code_file, "--user=alice", "--for=1h")
    assert locked.read_text() == "precious\n"
    end(laptop)
    wait_until(lambda: not has_loan(laptop))
    with refused(errno.EACCES):
        locked.read_text()
    assert [contents(folder) for folder in folders] == before


def test_a_wrong_code_or_user_opens_nothing(laptop, locked):
    def status_of(user, script):
        return Shell(Path("/"), user).run(f"{script} || echo $?")

    assert status_of("alice", f"echo 0000 | {UNLOCK} -").endswith(f"changed\n{BAD_INPUT}\n")
    right = f"{UNLOCK} {laptop.code_file}"
    assert status_of("bob", right).endswith(f"ask root\n{REFUSED}\n")
    assert status_of("alice", f"{right} --user bob").endswith(f"another user\n{REFUSED}\n")
    assert "has no KEK of bob" in status_of("root", f"{right} --user bob")
    assert "to 30 days" in status_of("alice", f"{right} --for 31d")
    assert not has_loan(laptop)


def test_the_relay_survives_bad_requests(laptop, locked):
    def ask(message):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
            link.connect("/run/zia/unlock")
            link.send(message)
            return struct.unpack_from("I", link.recv(2048))[0]

    code = laptop.code_file.read_bytes()
    for message in b"x", bytes(9000), struct.pack("II", 0, 60) + code:
        assert as_user(laptop.uid, lambda message=message: ask(message)) in (BAD_INPUT, REFUSED)
    assert not has_loan(laptop)
    assert as_user(laptop.uid, lambda: ask(struct.pack("II", laptop.uid, 60) + code)) == 0


def test_a_host_that_is_not_the_authority_uses_a_copy_of_the_escrow(laptop, locked):
    shell = Shell(Path("/"), ZIA_DOMAIN="/nowhere", SUDO_UID=str(laptop.uid))
    assert "this host has no escrow" in shell.fail(f"{UNLOCK} {laptop.code_file}")
    copy = shutil.copy(laptop.site.domain.escrow, laptop.site.domain.host)
    shell.run(f"{UNLOCK} {laptop.code_file}")
    os.unlink(copy)
    assert locked.read_text() == "precious\n"


def test_unlock_works_from_inside_the_locked_volume(laptop, home):
    laptop.alice("echo text >file")
    script = "zia lock; zia status | grep -c held; zia unlock 2>/dev/null; cat file"
    assert laptop.alice(script) == "1\ntext\n"


@pytest.mark.parametrize("call", ["stat held", "cat file", "mkdir new", "mv held other", "ls"])
def test_any_name_in_the_working_directory_waits(laptop, home, call):
    laptop.alice("touch held file")
    with laptop.waiting(f"cd {home}; exec 3<held; zia lock; {call} >/dev/null"):
        laptop.unlock()


def test_status_tells_locked_from_unreachable_from_away(laptop, home):
    def shows(text):
        wait_until(lambda: text in run("zia", "status"))

    token = laptop.token
    try:
        with setting("token_second_ms", 1000):
            laptop.lock()
            token.kill()
            as_alice("zia unlock")
            shows("and unreachable")
            token.run("run", "--background")
            shows("state        locked for")
            wait_until(lambda: "give it its PIN" in as_alice("zia unlock"))
            token.unlock()
            laptop.site.come_back(token)
            laptop.site.leave(token)
            (told,) = laptop.tokens()
            assert (told["state"], told["unreachable"]) == ("away", False)
    finally:
        laptop.lock()
        laptop.unlock()


def test_the_time_left_is_shown_and_its_end_is_warned_of(laptop, home):
    (token,) = laptop.tokens()
    days = {name: round(left / 86400) for name, left in token["seconds_left"].items()}
    assert days == {"unlock": 1, "binding": 90, "certificate": 1826, "host_certificate": 1826}
    assert "warning" not in as_alice("zia status")

    laptop.token.unlock("--for=25m")
    try:
        assert "warning      The token's unlock ends within" in as_alice("zia status")
        command = ["zia", "events", "--on=expiry", "--json"]
        with subprocess.Popen(command, user="alice", stdout=subprocess.PIPE) as events:
            event = json.loads(events.stdout.readline())
            events.kill()
        assert event["event"] == "expiry" and "zia-token unlock" in event["message"]
    finally:
        laptop.token.unlock()
