# SPDX-License-Identifier: GPL-2.0-or-later
"""An authority and its roster. test_recipes.py follows the guide, with a whole fleet."""

import base64
import codecs
import hashlib
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from nacl.signing import SigningKey

from support.netauth_sites import (
    BAD_INPUT,
    CONFLICT,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    STATE,
    Site,
    built,
    uid,
)
from support.shell import wait_until

AUTHORITY = SigningKey(b"a" * 32)
POLICY = "version 1\ntunnel wg0\nreauthenticate 5s\nservice s port 7000\nallow anyone to login\n"


def text_of(key):
    return base64.b64encode(bytes(key.verify_key)).decode()


def key_for(name):
    return text_of(SigningKey(hashlib.sha256(name.encode()).digest()))


def signed(serial, *lines, key=AUTHORITY, age=0, version=1):
    """A second implementation, from Documentation/netauth-protocol.md."""
    head = f"roster {version} serial {serial} signed {int(time.time()) - age} for 86400"
    body = "".join(f"{line}\n" for line in (head, *lines)).encode()
    signature = key.sign(b"netauth roster 1" + hashlib.sha512(body).digest()).signature
    return body + b"signature " + base64.b64encode(signature) + b"\n"


WEB = f"host web {key_for('web')} 10.0.0.1 web.example.org:51820"


class TestFiles:
    pytestmark = pytest.mark.host

    @pytest.fixture(autouse=True)
    def joined(self, tmp_path):
        self.folder = tmp_path
        (tmp_path / "enrolled").write_text(f"version 1\nauthority {text_of(AUTHORITY)}\n")

    def run(self, *words, given=b""):
        return built(*words, "--config", self.folder, given=given, portable=True)

    def update(self, roster):
        status, out, errors = self.run("roster", "update", "-", given=roster)
        return status, out + errors

    @pytest.mark.parametrize(
        "save",
        [
            lambda data: data,
            lambda data: data.replace(b"\n", b" \r\n"),
            lambda data: codecs.BOM_UTF8 + b"\n" + data.rstrip(),
            lambda data: data.replace(b"\n", b"\n\n\t"),
            lambda data: data.decode().encode("utf-16"),
        ],
    )
    def test_a_roster_is_taken_however_it_was_saved(self, save):
        roster = signed(3, WEB)
        assert self.update(save(roster))[0] == 0
        assert (self.folder / "roster").read_bytes() == roster
        assert "Endpoint = web.example.org:51820" in self.run("roster", "peers")[1]
        assert self.update(roster)[0] == 0

    @pytest.mark.parametrize(
        ("offer", "status", "cause"),
        [
            (signed(2), CONFLICT, "it is number 2, and this host has number 3"),
            (signed(3), CONFLICT, "it is number 3, and this host has number 3"),
            (signed(4, key=SigningKey(b"b" * 32)), BAD_INPUT, "is another authority's"),
            (signed(4, WEB).replace(b"10.0.0.1", b"10.0.0.2"), BAD_INPUT, "has been changed"),
            (signed(4, WEB)[:-100], BAD_INPUT, "cut short"),
            (signed(4) + b"user eve - " + key_for("eve").encode(), BAD_INPUT, "a signature"),
            (b"", BAD_INPUT, "is no roster"),
            (signed(4, version=2), BAD_INPUT, "upgrade this host"),
            (signed(4, "trust everyone"), BAD_INPUT, "upgrade this host"),
            (signed(4, "tunnel wg0 1 10.0.0.1/8"), BAD_INPUT, "upgrade this host"),
            (b"x" * (9 << 20), BAD_INPUT, "larger than 8 MiB"),
        ],
        ids=range(11),
    )
    def test_any_other_is_refused_and_the_old_one_stays(self, offer, status, cause):
        held = signed(3, WEB)
        self.update(held)
        result, said = self.update(offer)
        assert result == status and cause in said
        assert (self.folder / "roster").read_bytes() == held

    def test_a_stale_one_is_taken_only_over_an_older_one(self):
        status, said = self.update(signed(2, age=90_000))
        assert status == CONFLICT and "stale since" in said
        self.update(signed(1))
        status, said = self.update(signed(2, age=90_000))
        assert status == 0 and "roster 2" in said and "stale since" in said

    def test_what_it_revokes_in_the_hosts_own_file_stays_revoked(self):
        own = [f"user {name} 1001 {key_for(name)}" for name in ("ann", "ben", "cy")]
        with (self.folder / "enrolled").open("a") as file:
            print(WEB, *own, sep="\n", file=file)
        gone = f"revoked-host www {key_for('web')}", f"revoked ann - {key_for('ann')}", "barred ben"
        assert self.update(signed(1, *gone))[0] == 0
        lines = (self.folder / "enrolled").read_text().splitlines()[3:]
        assert lines == [*(line.replace("user", "revoked") for line in own[:2]), own[2]]

    def test_joining_checks_the_invitation_and_keeps_to_one_authority(self):
        other = f"{key_for('other')},{key_for('web')},10.0.0.1,[::1]:51820"
        for bad in other[1:], other.replace("10.0.0.1", "10.0.0.0/8"), other + " x", "":
            status, _, errors = self.run("join", bad)
            assert status == BAD_INPUT and "is not an invitation" in errors
        assert self.run("join", other)[0] == CONFLICT
        assert "Endpoint = [::1]:51820" in self.run("join", other, "--force")[1]
        assert self.run("roster", "invite")[1] == f"netauth join '{other}'\n"

    def test_the_first_format_is_still_read(self):
        with tarfile.open(Path(__file__).with_name("fleet-1.tar.gz")) as archive:
            archive.extractall(self.folder)
        status, out, errors = self.run("roster", "peers")
        assert (status, errors) == (0, "")
        assert [line for line in out.splitlines() if "#" in line] == ["# keys", "# web"]


class Member(Site):
    def __init__(self, name, number):
        super().__init__(name)
        self.folder.mkdir()
        self.address, self.endpoint = f"10.78.0.{number}/24", f"10.79.0.{number}:51820"
        self.run("sh", "-c", f"ip address add 10.79.0.{number}/24 dev wire; ip link set wire up")
        self.run("hostname", name)
        self.policy.write_text(POLICY)
        self.netauth("load", "--config", self.folder)

    def states(self, kind):
        return {each["name"]: each["state"] for each in self.json("status")[kind]}

    def peers(self):
        return self.run("wg", "show", "wg0", "peers").split()


@pytest.fixture(scope="class")
def fleet(sites):
    batch = "netns add keys\nnetns add web\n"
    batch += "link add name wire netns keys type veth peer name wire netns web"
    subprocess.run("ip -batch -".split(), input=batch, text=True, check=True)
    name = subprocess.check_output("hostname", text=True).strip()
    keys = Member("keys", 1)
    keys.netauth("tunnel", keys.address)
    invitation = keys.netauth("roster", "init", "--endpoint", keys.endpoint).split()[1:]
    web = Member("web", 2)
    keys.netauth(*web.netauth(*invitation, web.address, "--endpoint", web.endpoint).split()[1:])
    web.run("hostname", name)
    yield keys, web
    for site in keys, web:
        site.netauth("unload")
        subprocess.run(["ip", "netns", "delete", site.name], check=True)
        shutil.rmtree(STATE / site.name)


class TestHosts:
    pytestmark = pytest.mark.guest

    def test_enrolments_and_revocations_arrive_by_themselves(self, fleet):
        keys, web = fleet
        web.netauth("enroll", "bob", "--key", key_for("bob's own"))
        keys.netauth("enroll", "alice", "--key", key_for("alice"), "--until", "2099-12-31")
        keys.netauth("enroll", "stranger", "--key", key_for("stranger"))
        keys.netauth("enroll", "--host", "laptop", "--key", key_for("h"), "--address", "10.78.0.9")
        wait_until(lambda: "alice may login from laptop" in web.netauth("who-can", "s"))
        status = web.json("status")
        assert status["roster"] == "current" and status["users"][1]["until"] == "2099-12-31"
        assert web.states("users") == {"bob": "active", "alice": "active", "stranger": "no-account"}
        assert web.states("hosts") == {"keys": "peer", "web": "this-host", "laptop": "peer"}

        pasted = keys.netauth("enroll", "\ufeffeve", "--key", key_for("eve"), status=CONFLICT)
        assert "BOM" in pasted
        assert "no user 'bob'" in keys.netauth("revoke", "bob", status=NOT_FOUND)
        keys.netauth("revoke", "bob", "--force")
        keys.netauth("revoke", "--host", "laptop")
        wait_until(lambda: key_for("h") not in web.peers())
        assert web.states("users")["bob"] == "revoked"
        refusal = web.netauth("enroll", "bob", "--key", key_for("again"), status=CONFLICT)
        assert "the authority has revoked" in refusal
        again = ["enroll", "--host", "laptop", "--key", key_for("h"), "--address", "10.78.0.9"]
        assert "that key was revoked" in keys.netauth(*again, status=CONFLICT)

    def test_a_hosts_own_revocation_outlasts_every_roster(self, fleet):
        keys, web = fleet
        keys.netauth("enroll", "carol", "--key", key_for("carol"))
        web.netauth("roster", "update")
        web.netauth("revoke", "carol")
        keys.netauth("enroll", "carol", "--key", key_for("carol"), "--until", "2099-01-01")
        web.netauth("roster", "update")
        assert web.states("users")["carol"] == "revoked"
        assert keys.states("users")["carol"] == "active"

    @pytest.mark.full
    def test_a_user_whom_the_fleet_has_revoked_gets_a_new_key(self, fleet, dave):
        keys, web = fleet
        printed = []
        for _ in range(2):
            printed.append(web.netauth("enroll", dave))
            keys.netauth(*printed[-1].split()[1:])
            web.netauth("roster", "update")
            assert "dave may login" in web.netauth("who-can", "s")
            assert subprocess.check_output("getent shadow dave".split()).startswith(b"dave:*:")
            keys.netauth("revoke", dave)
            web.netauth("roster", "update")
            assert "dave" not in web.netauth("who-can", "s")
        assert printed[0] != printed[1]

    def test_with_the_authority_gone_the_roster_stands_and_shows_as_stale(self, fleet):
        keys, web = fleet
        web.netauth("roster", "update")
        before = web.netauth("who-can", "s")
        keys.netauth("unload")
        wait_until(lambda: web.json("status")["roster"] == "stale")
        assert "cannot reach the authority at 10.78.0.1" in web.netauth("status")
        assert "nothing has changed" in web.netauth("roster", "update", status=NOT_READY)
        assert web.netauth("who-can", "s") == before != ""
        keys.netauth("load", "--config", keys.folder)
        wait_until(lambda: web.json("status")["roster"] == "current")

    def test_the_roster_is_offered_only_in_the_tunnel(self, fleet):
        _, web = fleet
        knock = ["bash", "-c", "exec 3<>/dev/tcp/10.78.0.1/941"]
        web.run(*knock)
        web.run("ip", "route", "add", "10.78.0.1/32", "via", "10.79.0.1")
        try:
            assert "refused" in web.run(*knock, status=1)
        finally:
            web.run("ip", "route", "delete", "10.78.0.1/32")

    @pytest.mark.full
    def test_a_damaged_roster_grants_nothing_and_is_replaced(self, fleet):
        keys, web = fleet
        good = (keys.folder / "roster").read_text()
        forged = f"user nobody - {key_for('nobody')}\nsignature"
        (web.folder / "roster").write_text(good.replace("signature", forged))
        assert "nobody" not in web.states("users")
        wait_until(lambda: (web.folder / "roster").read_text() == good)

    @pytest.mark.full
    def test_a_file_of_enrolments_goes_in_whole_and_expired_entries_admit_nobody(self, fleet):
        keys, web = fleet
        lines = [
            "version 1",
            f"user daemon {uid('daemon')} {key_for('daemon')} until 2020-01-01",
            f"host old {key_for('old')} 10.78.0.20 until 2020-01-01",
        ]
        clash = [*lines, f"host clash {key_for('clash')} 10.78.0.2"]
        refusal = keys.netauth("roster", "add", "-", given="\n".join(clash), status=CONFLICT)
        assert "10.78.0.2 is web's already" in refusal and "daemon" not in keys.states("users")
        assert "no authority" in web.netauth("roster", "add", "-", given=lines[0], status=REFUSED)
        keys.netauth("roster", "add", "-", given="\n".join(lines))
        web.netauth("roster", "update")
        assert web.states("users")["daemon"] == web.states("hosts")["old"] == "expired"
        assert key_for("old") not in web.peers()
        assert "the user is expired" in web.netauth("why", "daemon", "login", "s", status=REFUSED)

    @pytest.mark.full
    def test_the_authority_signs_again_before_its_roster_is_stale(self, fleet, lone):
        lone.policy.write_text("version 1\nreauthenticate 5s\n")
        lone.netauth("load", "--config", lone.folder)
        assert "," not in lone.netauth("roster", "init", "--for", "2s")
        wait_until(lambda: int(lone.json("status")["serial"]) > 2)

    @pytest.mark.full
    def test_a_rule_follows_its_host_and_goes_on_denying_one_that_has_gone(self, fleet):
        keys, web = fleet

        def may_connect(address):
            done = web.start("netauth", "why", "alice", "connect", 80, "--address", address)
            return not done.communicate()[0].count(b"may not")

        enroll = ["enroll", "--host", "db", "--key", key_for("db"), "--address"]
        keys.netauth(*enroll, "10.78.0.30")
        web.netauth("roster", "update")
        with web.loaded(POLICY + "deny user alice to connect host db\n"):
            assert [may_connect("10.78.0.30"), may_connect("10.78.0.31")] == [False, True]
            for change in [*enroll, "10.78.0.31"], ["revoke", "--host", "db"]:
                keys.netauth(*change)
                web.netauth("roster", "update")
                assert [may_connect("10.78.0.30"), may_connect("10.78.0.31")] == [True, False]
