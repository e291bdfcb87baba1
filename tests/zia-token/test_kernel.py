# SPDX-License-Identifier: GPL-2.0-or-later
"""The real token, relay and kernel together."""

import errno
import json
import re
import signal
import struct
from contextlib import suppress
from pathlib import Path

import pytest

from peer import Host, Link, Session
from support import lan, zia_token
from support import token_wire as wire
from support.mock_token import statuses
from support.ncr_ioctl import N
from support.shell import wait_until
from support.token_wire import Service, State
from support.zia_token import PIN, Program, finish, read_until, unseal

pytestmark = [pytest.mark.guest, pytest.mark.full]


@pytest.fixture(scope="module")
def site():
    with zia_token.site() as site:
        yield site


@pytest.fixture(scope="module")
def token(site):
    return site.add_token()


def await_state(site, token, state):
    wait_until(lambda: (view := site.view(token)) and view.state == state)


def make_set(site, ref):
    """Waits out a departure, which a stalled guest may bring at any time."""

    def attempt():
        try:
            return site.ncr.read("kek_set_create", input=ref)
        except OSError as error:
            assert error.errno == errno.ENOMEDIUM

    wait_until(attempt)


def test_the_kernel_learns_why_the_token_does_not_serve(site, token):
    token.run("lock")
    await_state(site, token, N.TOKEN_LOCKED)
    token.unlock()
    await_state(site, token, N.TOKEN_PRESENT)
    token.run("unbind", site.domain.listing()["devices"][0]["name"])
    await_state(site, token, N.TOKEN_UNAPPROVED)
    site.pair(token)
    assert len((site.domain.host / "tokens").read_text().splitlines()) == 2


def test_a_users_second_token_has_the_same_keks_until_it_is_revoked(site, token):
    second, ref = site.add_token(), site.domain.ref("user:root")
    with site.away(token):
        make_set(site, ref)
    site.change("revoke", second.name)
    wait_until(lambda: not site.view(second))
    wait_until(lambda: set(site.view(token).leases) == {ref, site.domain.ref("user:root", 2)})


def test_renewed_certificates_are_taken_up(site, token):
    sessions = site.view(token).sessions
    site.change("renew", "--days=3")
    wait_until(lambda: site.view(token).sessions > sessions and site.is_present(token))


def test_the_relay_follows_its_list_and_names_bad_lines(site, token):
    listed = site.domain.host / "tokens"
    before, number = listed.read_text(), site.view(token).token
    assert "running already" in Program("zia-link", site.domain.variables)(status=4)
    site.kill_link()
    await_state(site, token, N.TOKEN_NO_RELAY)
    key = token.key.hex()
    lines = [f"no-one {key} ::1", f"root {key[1:]} ::1", f"root {key}", f"root {key} a:b"]
    good = f"\t0 {key.upper()}\tlocalhost:{token.port} # mine"
    listed.write_bytes(("\ufeff" + "\r\n".join([*lines, good])).encode())
    with Program("zia-link", site.domain.variables).start() as link:
        try:
            for line, fault in enumerate(["no user", "64 hex", "three words", "HOST:PORT"], 1):
                assert fault in read_until(link, f"line {line} is left out: (.*)")[1]
            await_state(site, token, N.TOKEN_PRESENT)
            assert site.view(token).token == number
            site.domain.zia("unpair", token.name)
            wait_until(lambda: not site.view(token))
        finally:
            link.terminate()
    assert link.returncode == 0
    assert listed.read_text().splitlines() == lines
    listed.write_text(before)
    site.start_link()
    await_state(site, token, N.TOKEN_PRESENT)


def test_the_relay_takes_256_tokens(site, token):
    listed = site.domain.host / "tokens"
    before = listed.read_text()
    site.kill_link()
    listed.write_text("".join(f"root {n:064x} {token.address}\n" for n in range(1, 258)))
    with Program("zia-link", site.domain.variables).start() as link:
        try:
            assert read_until(link, r"line (\d+) is left out: there are too many")[1] == "257"
            wait_until(lambda: len(statuses(site.ncr)) == 256)
        finally:
            link.terminate()
    listed.write_text(before)
    site.start_link()
    wait_until(lambda: len(statuses(site.ncr)) == 1)
    await_state(site, token, N.TOKEN_PRESENT)


def test_a_second_host_joins_by_file_and_is_revoked_alone(site, token):
    """It is this kernel again, with another host key, for another user."""
    places = {name: site.folder / name for name in ("ZIA_HOST", "ZIA_DOMAIN", "NCR_STORE")}
    zia, update = Program("zia", places), site.domain.update("desk")

    def desk():
        views = statuses(site.ncr)
        return next((view.state for view in views if (view.uid, view.key) == (1, token.key)), None)

    site.change("certify", "desk", zia("domain", "request"))
    first = site.folder / "first.zia"
    first.write_bytes(update.read_bytes())
    assert "another device" in site.domain.zia("domain", "import", update, status=5)
    assert site.domain.listing()["domain"] in zia("domain", "import", update)
    with Program("zia-link", places).start() as link:
        try:
            wait_until((places["ZIA_HOST"] / ".link.lock").exists)
            owner = token.run.start("pair")
            pairing = zia.start("pair", token.address, "--user=1")
            assert read_until(owner, r"code (.*)\?")[1] == read_until(pairing, r"code (.*)\?")[1]
            finish(owner, typed="y\n")
            finish(pairing, typed="y\n")
            wait_until(lambda: token.run("hosts").count("connected") == 2)

            site.change("revoke", "desk")
            wait_until(lambda: desk() == N.TOKEN_REVOKED and site.is_present(token))
            assert "revoked host" in zia("domain", "import", update)
            wait_until(lambda: desk() is None)
            assert "later one" in zia("domain", "import", first, status=4)
        finally:
            link.kill()


def test_a_code_that_the_host_declines_changes_nothing(site, token):
    other = "theirs"
    site.domain.change("certify", other, site.new_token().request(), "--user=daemon")
    site.domain.change("revoke", other)
    fresh, before = site.new_token(), site.domain.escrow.read_bytes()
    owner = fresh.run.start("pair")
    assert "nothing is paired" in site.domain.zia("pair", fresh.address, status=5, typed="n\n")
    finish(owner, typed="y\n")
    assert site.domain.escrow.read_bytes() == before and not fresh.status()["certified"]
    assert "--user" in site.domain.zia("pair", fresh.address, "--replaces", other, status=2)
    assert "use sudo" in site.zia("daemon")("pair", fresh.address, status=5)


def memory_of(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for span in re.findall(r"^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text(), re.M):
            start, end = (int(address, 16) for address in span)
            memory.seek(start)
            yield memory.read(end - start)


def test_directory_keys_do_not_stay_and_the_end_of_an_unlock_wipes_the_keks(site, token):
    def found(secrets):
        everything = b"".join(memory_of(token.pid))
        return [secret in everything for secret in secrets]

    host, ref = Host(site.domain, "probe"), site.domain.ref("user:root")
    host.pair(token)
    session = host.connect(token)
    reply = session.done(Service.FRESH, session.done(Service.MAKE_SET, ref) + b"\x20")
    session.state()
    assert not any(found(key for _, key in struct.iter_unpack("40s32s", reply)))

    box_key = unseal((token.folder / "state").read_bytes(), PIN)[1][32:64]
    secrets = [site.domain.keks()[ref], box_key]
    assert found(secrets) == [True, True]
    token.unlock("--for=1s")
    wait_until(lambda: session.state() == State.LOCKED)
    assert found(secrets) == [False, False]
    token.unlock()


def test_only_neighbours_on_the_named_interface_are_answered(site):
    def wifi():
        lan.plug("pi", "wlan0", ["10.1.0.2/24", "fd01::2/64", "fe80::2/64"], ours)
        lan.ip("route add 10.9.0.1 dev wlan0\nroute add fd09::1 dev wlan0", "pi")

    ours = ["10.1.0.1/24", "fd01::1/64", "fe80::1/64", "10.9.0.1/32", "fd09::1/128"]
    with lan.device("pi") as enter:
        wifi()
        lan.plug("pi", "eth0", ["10.2.0.2/24", "fd02::2/64"], ["10.2.0.1/24", "fd02::1/64"])
        token = site.new_token("wlan0", enter)
        token.address = f"[fe80::2%pi-wlan0]:{token.port}"
        site.pair(token, "--user=bin")
        lan.ip("link del pi-wlan0")
        wait_until(lambda: site.is_secured(token) and not token.status()["listening"])
        wifi()
        wait_until(lambda: site.is_present(token))

        host = Host(site.domain, "neighbour")
        # With no host bound, a hello needs no knock.
        token.run("unbind", json.loads(token.run("hosts", "--json"))[0]["name"])

        hello = wire.HostEnd(host.static, host.cert).hello
        lan.ip("address add 10.1.0.7/32 dev pi-eth0\naddress add fd01::7/128 dev pi-eth0 nodad")
        strangers = [
            Link(token.port, to, hops, source)
            for near, far, elsewhere, also_near in [
                ("10.1.0.2", "10.9.0.1", "10.2.0.2", "10.1.0.7"),
                ("fd01::2", "fd09::1", "fd02::2", "fd01::7"),
            ]
            for to, hops, source in [(near, 254, ""), (near, 255, far), (elsewhere, 255, also_near)]
        ]
        for _ in range(2):
            for link in strangers:
                with suppress(ConnectionRefusedError):
                    link.send(hello)
            for to, source in (("10.1.0.2", "10.1.0.1"), ("fd01::2", "fd01::1")):
                session = Session(Link(token.port, to, 255, source), host.static, host.cert)
                assert session.state() == State.UNAPPROVED
        for link in strangers:
            with suppress(ConnectionRefusedError):
                assert list(link.arrivals()) == []
        token.signal(signal.SIGTERM)
