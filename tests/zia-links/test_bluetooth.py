# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel's Bluetooth, between two virtual controllers."""

import json
import os
import signal
import time
from types import SimpleNamespace

import pytest

from support import lan
from support.manual import sections
from support.mock_token import remove_all
from support.ncr_ioctl import N, setting
from support.shell import Shell, wait_until
from support.zia import run


class Air:
    def __init__(self, site, emulate):
        self.folder = site.folder / "air"
        self.process, (_, self.adapter) = emulate("air", self.folder, "hci_vhci")

    def set_strength(self, dbm):
        (self.folder / "strength").write_text(str(dbm))

    def counts(self):
        (self.folder / "counts").unlink(missing_ok=True)
        self.process.send_signal(signal.SIGUSR1)
        wait_until((self.folder / "counts").exists)
        return SimpleNamespace(**json.loads((self.folder / "counts").read_text()))


@pytest.fixture
def air(site, emulate):
    return Air(site, emulate)


def paired(site, air, *options, interfaces=""):
    token = site.new_token(air.adapter + interfaces)
    token.address = "--bluetooth"
    site.pair(token, *options)
    return token


def returns(site, token):
    """Waits for a session after the present one."""
    sessions = site.view(token).sessions
    return lambda: wait_until(lambda: site.view(token).sessions > sessions)


def test_it_pairs_opens_and_comes_back_into_range(site, air, mount_volume):
    token = paired(site, air)
    file = mount_volume()
    site.issue("group:staff", ["root"])
    assert site.view(token).kek_count == 2
    air.set_strength(-120)
    wait_until(lambda: site.is_secured(token))
    air.set_strength(-50)
    assert file.read_text() == "text"

    adverts = [bytes.fromhex(advert) for advert in air.counts().adverts]
    assert all(advert[0] == 1 for advert in adverts), "its address is a private one"
    assert not any(token.key[:4] in advert or b"root" in advert for advert in adverts)


@pytest.mark.full
def test_the_guide_pairs_a_pi(site, air):
    on_pi, on_laptop = sections("raspberry-pi.md")["By Bluetooth"]
    setup = on_pi.splitlines()[-1].replace("hci0", air.adapter)
    said = Shell(site.folder, ZIA_TOKEN=str(site.folder / "pi")).run(f"""sudo() {{ "$@"; }}
        echo velvet otter quarry lantern >pin
        echo y | {setup} --pin-file pin --pin-cost 1 &
        echo y | {on_laptop.strip()} --password-file {site.domain.code_file}
        wait $!
        zia-token stop""")
    remove_all(site.ncr)
    assert "The token root-token is paired" in said


@pytest.mark.full
@pytest.mark.parametrize("reset", [signal.SIGUSR2, signal.SIGHUP], ids=["host", "token"])
def test_it_comes_back_after_an_adapter_is_reset(site, air, reset):
    token = paired(site, air)
    air.set_strength(-120)
    wait_until(lambda: site.is_secured(token))
    air.process.send_signal(reset)
    air.set_strength(-50)
    wait_until(lambda: site.is_present(token))


@pytest.mark.full
def test_it_comes_back_after_a_suspend_and_asks_for_the_pin_after_a_restart(site, air):
    token = paired(site, air)
    has_returned = returns(site, token)
    run("sh", "-c", "echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state")
    has_returned()
    token.kill()
    token.run("run", "--background")
    wait_until(lambda: site.view(token).state == N.TOKEN_LOCKED)
    token.unlock()
    wait_until(lambda: site.is_present(token))


@pytest.mark.full
def test_the_owner_says_how_near_is_near(site, air):
    def stays(condition):
        """For longer than the kernel keeps a reading, and three more, and a session's timeout."""
        end = air.counts().ticks + 200
        while air.counts().ticks < end:
            assert condition()
            time.sleep(0.5)

    air.set_strength(-60)
    token = paired(site, air, "--near=-70")
    air.set_strength(-75)
    stays(lambda: site.is_present(token))
    air.set_strength(-85)
    wait_until(lambda: site.is_secured(token))
    assert air.counts().connected
    air.set_strength(-75)
    stays(lambda: not site.is_present(token))
    air.set_strength(-70)
    wait_until(lambda: site.is_present(token))


@pytest.mark.full
def test_moving_between_the_radio_and_a_cable_is_no_departure(site, air):
    def is_polled():
        answers = site.view(token).answers
        wait_until(lambda: site.view(token).answers > answers + 2)

    run("ip", "link", "add", "dummy", "type", "veth", "peer", "name", "peer")
    try:
        token = paired(site, air, interfaces=",peer")
        run("sh", "-c", f"sed -i 's/^port.*/port 7148/' {token.folder}/settings")
        token.kill()
        token.unlock()
        wait_until(lambda: air.counts().connected and site.is_present(token))
        is_polled()
        sessions = site.view(token).sessions
        lan.ip("address add fe80::1/64 dev dummy nodad\naddress add fe80::2/64 dev peer nodad")
        lan.ip("link set dummy up\nlink set peer up")
        air.set_strength(-120)
        is_polled()
        air.set_strength(-50)
        wait_until(lambda: air.counts().connected)
        is_polled()
        lan.ip("link set dummy down")
        is_polled()
        assert site.view(token).sessions == sessions
    finally:
        run("ip", "link", "del", "dummy")


@pytest.mark.full
def test_traffic(site, air, mount_volume):
    """Run it with -s for the figures in token-links.md. A minute is 60 answered polls."""

    def spent(what, action):
        before = air.counts()
        action()
        after = air.counts()
        packets, size = after.packets - before.packets, after.bytes - before.bytes
        print(f"{what}: {packets} packets, {size} bytes")
        assert after.scanning == before.scanning
        return packets

    def idle():
        answers = site.view(token).answers
        wait_until(lambda: site.view(token).answers >= answers + 60)

    token = paired(site, air)
    top = mount_volume().parent
    for n in range(100):
        (top / f"{n // 10}/{n}").mkdir(parents=True)
    run("umount", top)
    site.domain.zia("mount", site.folder / "lower", top)
    assert spent("a cold scan of 111 directories", lambda: list(os.walk(top))) > 0
    with setting("token_second_ms", 1000):
        assert spent("an idle minute", idle) >= 120
