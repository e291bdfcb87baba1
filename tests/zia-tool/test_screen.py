# SPDX-License-Identifier: GPL-2.0-or-later
"""zia screen, and zia-logind against a stand-in for logind on a private bus."""

import fcntl
import os
import queue
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from jeepney import DBusAddress, HeaderFields, MessageType, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from support.shell import PATIENCE, wait_until
from zia_command import ALICE, BAD_INPUT, BOB, REFUSED, fails, how, status, zia

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("folder")]

LOGIND = "org.freedesktop.login1"
SESSION = f"{LOGIND}.Session"
SESSIONS = "/org/freedesktop/login1/session"
NOBODY = 65534
ZIA_IOC_STATUS = 0x8060B9C1
BUS = """<busconfig><listen>unix:path={}/bus</listen><auth>EXTERNAL</auth>
<policy context="default"><allow user="*"/><allow own="*"/>
<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


def scratch(name, owner):
    Path(name).mkdir()
    zia(f"scratch {name} --owner {owner}")


def is_locked(name):
    root = os.open(name, os.O_RDONLY)
    try:
        return bool(fcntl.ioctl(root, ZIA_IOC_STATUS, bytes(96))[0] & 1)
    finally:
        os.close(root)


def test_a_bad_operand_does_not_keep_the_others_unlocked():
    scratch("hers", ALICE)
    fails(BAD_INPUT, "is not a mounted volume", "screen lock . hers")
    assert is_locked("hers")


def test_a_locked_screen_ends_the_delay_on_the_users_volumes():
    scratch("hers", ALICE)
    scratch("his", BOB)
    Path("his").chmod(0o755)
    for name in "hers", "his":
        Path(name, "file").write_bytes(bytes(8192))

    def seen():
        return [(v["screen_locked"], v["plaintext_bytes"]) for v in status()["volumes"]]

    zia("screen lock", uid=ALICE)
    wait_until(lambda: seen() == [(True, 0), (False, 8192)])
    assert Path("hers/file").read_bytes() == bytes(8192)
    assert "0 s, while the screen is locked" in zia("status")
    fails(REFUSED, "only root and its owner", "screen lock his", uid=ALICE)
    fails(BAD_INPUT, "is not a mounted volume", "screen lock .")
    zia("screen lock his")
    assert is_locked("his")
    zia("screen unlock")
    assert (is_locked("hers"), is_locked("his")) == (False, False)


class Logind(threading.Thread):
    """Its sessions are named after their users' ids. `auto` is locked."""

    def __init__(self, address):
        super().__init__(daemon=True)
        self.bus = open_dbus_connection(address, auth_timeout=PATIENCE)
        self.bus.send_and_get_reply(message_bus.RequestName(LOGIND))
        self.callers = queue.Queue()
        self.start()

    def run(self):
        with suppress(OSError):
            while True:
                call = self.bus.receive()
                if call.header.message_type == MessageType.method_call:
                    self.answer(call)

    def answer(self, call):
        session = call.header.fields[HeaderFields.path].rsplit("/", 1)[1]
        value = ("b", True) if call.body[1] == "LockedHint" else ("(uo)", (int(session), "/"))
        self.bus.send(new_method_return(call, "v", (value,)))
        self.callers.put((call.header.fields[HeaderFields.sender], session))

    def signal(self, uid, name):
        self.bus.send(signal(uid, name))

    def hint(self, uid, locked):
        source = DBusAddress(f"{SESSIONS}/{uid}", interface="org.freedesktop.DBus.Properties")
        changed = {"IdleHint": ("b", False), "LockedHint": ("b", locked)}
        self.bus.send(new_signal(source, "PropertiesChanged", "sa{sv}as", (SESSION, changed, [])))


def signal(uid, name):
    return new_signal(DBusAddress(f"{SESSIONS}/{uid}", interface=SESSION), name)


def test_the_unit_follows_logind(folder):
    address = f"unix:path={folder}/bus"
    unit = Path("/usr/lib/systemd/user/zia-logind.service").read_text()
    program = unit.split("ExecStart=")[1].splitlines()[0]
    Path("bus.conf").write_text(BUS.format(folder))
    scratch("first", NOBODY)
    with ExitStack() as stack:

        def start(*words, **options):
            process = stack.enter_context(subprocess.Popen(words, **options))
            stack.callback(process.kill)
            return process

        words = ["dbus-daemon", "--config-file=bus.conf", "--print-address"]
        start(*words, stdout=subprocess.PIPE).stdout.readline()
        logind = Logind(address)
        systemd = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        systemd.bind("\0zia-notify")
        systemd.settimeout(PATIENCE)
        start(program, **how(NOBODY, DBUS_SYSTEM_BUS_ADDRESS=address, NOTIFY_SOCKET="@zia-notify"))
        assert systemd.recv(100) == b"READY=1"
        assert is_locked("first")
        follower, _ = logind.callers.get(timeout=PATIENCE)

        scratch("second", NOBODY)
        wait_until(lambda: is_locked("second"))

        # Neither another sender nor another user's session unlocks it.
        with open_dbus_connection(address, auth_timeout=PATIENCE) as other:
            stray = signal(NOBODY, "Unlock")
            stray.header.fields[HeaderFields.destination] = follower
            other.send(stray)
            other.send_and_get_reply(message_bus.GetId())
        for uid in ALICE, BOB:
            logind.signal(uid, "Unlock")
            assert logind.callers.get(timeout=PATIENCE) == (follower, str(uid))
        assert is_locked("first")

        for act, locked in [
            (lambda: logind.signal(NOBODY, "Unlock"), False),
            (lambda: logind.signal(NOBODY, "Lock"), True),
            (lambda: logind.hint(NOBODY, False), False),
            (lambda: logind.hint(NOBODY, True), True),
        ]:
            act()
            wait_until(lambda locked=locked: is_locked("first") == is_locked("second") == locked)
