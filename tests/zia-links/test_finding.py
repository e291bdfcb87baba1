# SPDX-License-Identifier: GPL-2.0-or-later
"""Finding the token over IP wherever it is, and what a stranger learns by asking."""

import hmac
import os
import select
import signal
import socket
import struct

import pytest

from support import lan
from support.shell import PATIENCE, wait_until

HELLO, WELCOME, KNOCK, COOKIE = 1, 2, 0x86, 0x87


def is_polled(site, token):
    answers = site.view(token).answers
    wait_until(lambda: site.view(token).answers > answers + 1)


def test_it_is_found_after_a_new_lease_on_another_network_and_on_a_cable(site):
    with lan.device("pi") as on_it:
        lan.plug("pi", "wlan0", ["10.1.0.2/24"], ["10.1.0.1/24"])
        lan.plug("pi", "usb0", [], [])
        lan.ip("link set pi-usb0 down")
        token = site.new_token("wlan0,usb0", on_it)
        token.address = f"10.1.0.2:{token.port}"
        site.pair(token)
        listed, sessions = (site.domain.host / "tokens").read_text(), site.view(token).sessions

        lan.ip("address flush dev wlan0\naddress add 10.1.0.77/24 dev wlan0", "pi")
        lan.ip("address flush dev pi-wlan0 scope link")
        is_polled(site, token)
        site.issue("group:staff", ["root"])
        assert (site.view(token).sessions, site.view(token).kek_count) == (sessions, 2)

        lan.ip("address flush dev pi-wlan0")
        wait_until(lambda: site.is_secured(token))
        lan.ip("address flush dev wlan0\naddress add 192.168.9.9/24 dev wlan0", "pi")
        lan.ip("address add 192.168.9.1/24 dev pi-wlan0")
        wait_until(lambda: site.is_present(token))

        lan.ip("link set pi-wlan0 down")
        wait_until(lambda: site.is_secured(token))
        lan.ip("link set pi-usb0 up")
        wait_until(lambda: site.is_present(token))
        assert (site.domain.host / "tokens").read_text() == listed


class Stranger:
    def __init__(self, token):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_IP, socket.IP_TTL, 255)
        self.socket.connect(("127.0.0.1", token.port))

    @staticmethod
    def header(kind, number=1):
        return struct.pack("<BBxxI", 1, kind, number)

    def knock(self, key, cookie=bytes(16), number=1):
        start = self.header(KNOCK, number) + os.urandom(32) + cookie
        return (start + hmac.digest(key, b"NCR knock 1" + start, "sha256")[:16]).ljust(288, b"\0")

    def hello(self):
        return (self.header(HELLO) + os.urandom(32)).ljust(288, b"\0")

    def ask(self, datagram):
        """The answers. A knock, which always gets one, shows where they end."""
        self.socket.send(datagram)
        self.socket.send(self.knock(os.urandom(32), number=2))
        answers = []
        while select.select([self.socket], [], [], PATIENCE)[0]:
            if (answer := self.socket.recv(2048))[4] == 2:
                return answers
            answers.append(answer)
        raise TimeoutError


@pytest.fixture
def token(site):
    return site.add_token()


def test_a_stranger_gets_only_a_cookie_and_cannot_replay_a_knock(token):
    host, stranger = Stranger(token), Stranger(token)
    assert stranger.ask(stranger.hello()) == []
    (cookie,) = stranger.ask(stranger.knock(os.urandom(32)))
    assert (cookie[1], len(cookie)) == (COOKIE, 24)
    assert stranger.ask(stranger.knock(os.urandom(32), cookie[8:])) == []

    def is_welcomed():
        (cookie,) = host.ask(host.knock(token.key))
        host.last = host.knock(token.key, cookie[8:])
        return [answer[1] for answer in host.ask(host.last)] == [WELCOME]

    wait_until(is_welcomed)
    assert stranger.ask(host.last) == []


def test_while_a_host_that_cannot_knock_is_bound_a_hello_is_answered(site, token):
    site.link.send_signal(signal.SIGSTOP)
    token.kill()
    (token.folder / "knocking-hosts").unlink()
    token.unlock()
    old = Stranger(token)
    wait_until(lambda: [answer[1] for answer in old.ask(old.hello())] == [WELCOME])
    site.link.send_signal(signal.SIGCONT)
    wait_until((token.folder / "knocking-hosts").exists)
    assert old.ask(old.hello()) == []
