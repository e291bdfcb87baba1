# SPDX-License-Identifier: GPL-2.0-or-later
"""A directory service that goes down."""

import shutil
import tarfile
from pathlib import Path

import pytest

from support.netauth_sites import BAD_INPUT, REFUSED, Session
from support.paths import BUILD

pytestmark = pytest.mark.guest

MOCK, NSSWITCH = Path("/run/mock-directory"), Path("/etc/nsswitch.conf")
SOURCES = "passwd: files mock systemd\nshadow: files mock\ngroup: files mock systemd\n"
KEYS = {
    "erin": "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=",
    "frank": "PUAXw+hDiVqStwqnTRt+vJyYLM8uxJaMwM1V8Sr0Zgw=",
}
POLICY = """\
version 1
service demo port 7000 loopback
deny group banned to login
allow user erin, frank, alice, bob to login
"""


def module(name):
    return Path(f"/usr/lib/libnss_{name}.so.2")


@pytest.fixture
def directory(sites):
    """It has erin and frank, whose account is locked, and bans the local user bob."""
    before = NSSWITCH.read_text()
    MOCK.mkdir()
    (MOCK / "passwd").write_text("erin:x:7001:7001::/tmp/erin:/bin/sh\nfrank:x:7002:7002::/:\n")
    (MOCK / "shadow").write_text("erin:*:1::::::\nfrank:!*:1::::::\n")
    crowd = ",".join(f"member{number}" for number in range(2000))
    (MOCK / "group").write_text(f"banned:x:5000:{crowd},bob\ncrew:x:5001:erin\n")
    for name in "mock", "listing":
        module(name).unlink(missing_ok=True)
        module(name).symlink_to(BUILD / "tests/netauth-tool/libnss_mock.so.2")
    NSSWITCH.write_text(SOURCES)
    yield
    NSSWITCH.write_text(before)
    shutil.rmtree(MOCK)


@pytest.fixture
def host(directory, lone):
    lone.policy.write_text(POLICY)
    lone.write_enrolled("alice", "bob", *(f"{n} {7001 + i} {KEYS[n]}" for i, n in enumerate(KEYS)))
    return lone


def admitted(host):
    return {row["user"] for row in host.json("who-can", "demo")}


def states(host):
    return {row["name"]: row["state"] for row in host.json("status")["users"]}


def test_the_last_answers_stand_through_an_outage_and_a_reboot(host):
    host.reboot()
    expected = {"alice": "active", "bob": "active", "erin": "active", "frank": "locked"}
    assert admitted(host) == {"alice", "erin"}
    (MOCK / "down").touch()
    status = host.json("status")
    assert (status["directory"], status["accounts"]) == ("down", "current")
    assert "'mock' does not answer" in host.reboot()
    assert admitted(host) == {"alice", "erin"} and states(host) == expected

    (MOCK / "passwd").write_text("")
    (MOCK / "group").write_text("banned:x:5000:alice\n")
    (MOCK / "down").unlink()
    host.reboot()
    assert admitted(host) == {"bob"} and states(host)["erin"] == "deleted"


def test_a_user_with_no_last_answer_waits_only_if_a_group_is_denied(host):
    host.reboot()
    (MOCK / "down").touch()
    host.write_enrolled("alice", "carol")
    host.policy.write_text(POLICY + "allow user carol to login\n")
    host.reboot()
    assert states(host) == {"alice": "active", "carol": "unverified"}
    host.policy.write_text(host.policy.read_text().replace("deny group", "# "))
    host.reboot()
    assert admitted(host) == {"alice", "carol"}


@pytest.mark.full
@pytest.mark.parametrize(("group", "expected"), [("5000", set()), ("mail", {"alice", "bob"})])
def test_a_source_that_never_answered_counts_only_for_groups_that_are_not_local(
    host, group, expected
):
    (MOCK / "down").touch()
    host.policy.write_text(POLICY.replace("banned", group).replace("erin, frank, ", ""))
    host.reboot()
    assert admitted(host) == expected


@pytest.mark.full
@pytest.mark.parametrize(
    ("line", "is_banned"),
    [
        ("group: files listing", True),
        ("group:missing files[!UNAVAIL=merge]mock # listing", True),
        ("group: files mock\ninitgroups: files", False),
        ("group: files [ NOTFOUND = return ] mock", False),
    ],
)
def test_the_sources_are_those_that_the_c_library_uses(host, line, is_banned):
    NSSWITCH.write_text(f"passwd: files mock\n{line}\n")
    assert (5000 in map(int, host.run("getent", "initgroups", "bob").split()[1:])) == is_banned
    host.policy.write_text(POLICY.replace("banned", "5000"))
    host.reboot()
    assert ("bob" not in admitted(host)) == is_banned


@pytest.mark.full
def test_a_module_that_goes_missing_is_an_outage(host):
    host.reboot()
    module("mock").unlink()
    host.reboot()
    assert admitted(host) == {"alice", "erin"}


@pytest.mark.full
def test_a_directory_that_hangs_does_not_stop_a_revocation(host):
    host.reboot()
    (MOCK / "hung").touch()
    host.netauth("revoke", "alice")
    (MOCK / "hung").unlink()
    assert admitted(host) == {"erin"}


@pytest.mark.full
def test_a_user_keeps_her_connections_groups_and_home(directory, client, server, dave):
    Path("/tmp/erin").mkdir()
    Path("/tmp/erin/box").mkdir()
    Path("/tmp/erin/box/letter").write_text("dear erin\n")
    server.run(*client.netauth("enroll", "erin").split())
    rules = "deny group banned to login\nallow user erin to login\nallow user alice, bob to login"
    server.load(server.policy.read_text().replace("allow user alice, bob to login", rules))
    script = "echo $USER $HOME; id -G; cat ~/box/letter"

    def connect(port):
        words = ["setpriv", "--reuid=7001", "--regid=7001", "--clear-groups", "netauth", "connect"]
        return client.run(*words, "10.77.0.1", port, given=script)

    session = Session(client, "erin")
    with server.background("serve", "boxed", "--user", "netauth-up", "sh"):
        (MOCK / "down").touch()
        for site in client, server:
            site.netauth("load")
        assert connect(7003) == "erin /tmp/erin\n7001 5001\ndear erin\n"
    client.ask("bob", "", status=REFUSED)
    assert session.is_served() and session.end() == 0


def test_version_1_of_the_saved_files_still_opens(host):
    """They were written for the accounts above. The policy beside them has an error."""
    with tarfile.open(Path(__file__).with_name("saved-1.tar.gz")) as archive:
        archive.extractall(host.folder)
    (MOCK / "down").touch()
    host.reboot(status=BAD_INPUT)
    assert admitted(host) == {"alice", "erin"} and states(host)["frank"] == "locked"
