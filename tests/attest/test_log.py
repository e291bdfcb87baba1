# SPDX-License-Identifier: GPL-2.0-or-later
"""The log must lead to the quoted PCR, and hold approved files alone."""

import struct

import pytest

from machine import entry, field, loaded_module, sha256, template
from parties import CHALLENGE, LOG, QUOTE, Session

pytestmark = pytest.mark.host

PERIOD = 10_000


def test_an_unapproved_program_ends_the_lease_until_it_is_approved(host, token):
    host.machine.run("/tmp/evil")
    host.machine.run("/tmp/worse")
    reply = host.refresh()
    assert (reply.said, reply.unapproved) == (("unapproved", "/tmp/evil"), 2)
    assert host.session.lease() == 0
    assert f"{sha256(b'/tmp/evil').hex()}  /tmp/evil\n" in token.approve_pending()
    assert host.session.lease() == PERIOD


def test_contents_count_and_names_do_not(host):
    host.machine.run("/tmp/copy", b"/usr/bin/bash")
    assert host.refresh().verdict == "good"
    host.machine.run("/usr/bin/bash", b"something else")
    assert host.refresh().said == ("unapproved", "/usr/bin/bash")


def test_a_program_cannot_pass_as_the_boot_aggregate(host):
    host.machine.run("boot_aggregate")
    assert host.refresh().said == ("unapproved", "boot_aggregate")


def test_a_module_from_memory_is_judged_by_its_contents(host, token):
    host.machine.measure(loaded_module(b"module"))
    assert host.refresh().said == ("unapproved", "init_module")
    assert f"{sha256(b'module').hex()}  init_module\n" in token.approve_pending()
    assert host.refresh().verdict == "good"

    # A file's signature is in the same field, and root chooses that.
    disguised = field(b"sha256:\0" + sha256(b"evil")) + field(b"init_module\0")
    host.machine.measure(disguised + field(sha256(b"module")))
    assert host.refresh().said == ("unapproved", "init_module")


def test_each_refresh_sends_only_what_is_new(host, token):
    host.refresh()
    assert [kind for kind, _ in host.sent] == [CHALLENGE, QUOTE]
    host.machine.run("/bin/sh", b"/usr/bin/bash")
    host.restart()
    host.session = Session(token)
    assert host.refresh().verdict == "good"
    assert host.log_sent() == host.machine.entries[-1]


EVIL = template(b"/tmp/evil", sha256(b"/tmp/evil"))
SHELL = entry(template(b"/bin/sh", sha256(b"/usr/bin/bash")))
DISGUISES = {
    "cut short": [],
    "left out": [SHELL],
    "given an approved digest": [entry(template(b"/tmp/evil", sha256(b"/usr/bin/bash"))), SHELL],
    "moved to another pcr": [entry(EVIL, pcr=11), SHELL],
    "called a violation": [entry(EVIL, violation=True), SHELL],
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_cut_or_edited_log_is_refused(host, token, disguise):
    token.approve_text("violations allow")
    machine, before = host.machine, list(host.machine.entries)
    machine.measure(EVIL)
    machine.run("/bin/sh", b"/usr/bin/bash")
    true = machine.entries
    machine.write_log(before + DISGUISES[disguise])
    token.now += PERIOD
    assert host.refresh().verdict == "log-mismatch"
    assert host.session.lease() == 0
    assert host.refresh().verdict == "log-mismatch"
    assert host.log_sent() == b""

    machine.write_log(true)
    host.restart()
    assert host.refresh().said == ("unapproved", "/tmp/evil")


def test_reordered_entries_are_refused(host):
    first, second, third = host.machine.entries
    host.session.ask(LOG, bytes(4) + first + third + second)
    assert host.session.lease() == 0
    assert host.deliver(host.machine.quote(host.qualifier())) == "log-mismatch"
    assert host.refresh().verdict == "good"


def test_starting_the_log_again_does_not_bring_back_an_earlier_lease(host):
    good = b"".join(host.machine.entries)
    host.session.ask(LOG, struct.pack("<I", 3) + entry(EVIL))
    assert host.session.lease() == 0
    assert host.session.ask(LOG, bytes(4) + good).verdict == "pending"
    assert host.session.lease() == 0


def test_entries_must_follow_on(host):
    for first in (2, 4):
        reply = host.session.ask(LOG, struct.pack("<I", first) + SHELL)
        assert (reply.verdict, reply.entries) == ("log-gap", 3)
    assert host.session.ask(LOG, struct.pack("<I", 3) + SHELL[:-1]).verdict == "malformed"
    assert host.session.ask(LOG, struct.pack("<I", 3) + SHELL).entries == 4


def test_a_log_may_run_ahead_of_its_quote(host, token):
    def run_more(kind, body):
        if kind == QUOTE:
            for name in "abc":
                host.machine.run(name, b"/usr/bin/bash")
        return body

    host.machine.run("/bin/sh", b"/usr/bin/bash")
    host.meddle = run_more
    token.now += PERIOD
    reply = host.refresh()
    assert (reply.verdict, reply.entries, host.session.lease()) == ("good", 7, PERIOD)


def test_an_entry_may_be_listed_before_it_is_extended(host, token):
    host.session.ask(LOG, struct.pack("<I", 3) + SHELL)
    token.now += PERIOD
    assert host.deliver(host.machine.quote(host.qualifier())) == "good"


def test_entries_for_other_pcrs_are_passed_over(host):
    host.machine.append(entry(EVIL, pcr=11))
    host.machine.run("/bin/sh", b"/usr/bin/bash")
    assert host.refresh().verdict == "good"


@pytest.mark.parametrize("marked", [True, False], ids=["violation", "no digest"])
def test_an_unsure_measurement_is_refused_unless_the_owner_allows_it(host, token, marked):
    host.machine.measure(template(b"/tmp/open", bytes(32)), violation=marked)
    token.approve_text(bytes(32).hex())
    assert host.refresh().said == ("violation", "/tmp/open")
    assert host.session.lease() == 0
    token.approve_text("violations allow")
    assert host.refresh().verdict == "good"


def test_a_weak_digest_is_refused(host):
    host.machine.measure(template(b"/bin/sh", bytes(range(20)), b"sha1"))
    verdict, detail = host.refresh().said
    assert (verdict, detail[:11]) == ("malformed", "IMA entry 3")


def test_a_host_that_measures_nothing_gets_no_lease(host, token):
    host.machine.reboot()
    host.restart()
    host.session = Session(token)
    assert host.refresh().said == ("unmeasured", "/usr/bin/zia-attest")

    # The host's word that it ran the agent is not enough.
    agent = template(b"/usr/bin/zia-attest", sha256(b"/usr/bin/zia-attest"))
    host.session.ask(LOG, struct.pack("<I", 1) + entry(agent))
    assert host.refresh().verdict == "unmeasured"
    host.machine.extend(10, sha256(agent))
    assert host.refresh().verdict == "good"


def test_an_entry_for_another_pcr_does_not_vouch_for_the_one_before(host, token):
    token.approve_text("require /bin/sh")
    host.session.ask(LOG, struct.pack("<I", 3) + SHELL + entry(EVIL, pcr=11))
    assert host.deliver(host.machine.quote(host.qualifier())) == "log-mismatch"
    assert host.session.lease() == 0
    host.machine.run("/bin/sh", b"/usr/bin/bash")
    assert host.deliver(host.machine.quote(host.qualifier())) == "good"


def test_an_empty_log_is_refused_even_if_nothing_is_required(host, token):
    token.approve_text("\n".join(f"pcr {number} any" for number in range(10)), "--replace")
    host.machine.reboot()
    host.restart()
    host.session = Session(token)
    assert host.refresh().said == ("unmeasured", "it has none at all")


def test_another_kernel_locks_until_the_owner_approves_it(host, token):
    host.machine.reboot(b"newer kernel")
    host.machine.run("/usr/bin/zia-attest")
    host.restart()
    host.session = Session(token)
    assert host.refresh().said == ("unapproved-boot", "PCR 4")
    assert host.session.lease() == 0
    assert f"pcr 4 {sha256(bytes(32) + sha256(b'newer kernel')).hex()}" in token.approve_pending()
    assert host.session.lease() == PERIOD


def test_a_boot_pcr_that_changes_later_is_noticed(host, token):
    host.machine.extend(8, sha256(b"late"))
    assert host.refresh().said == ("unapproved-boot", "PCR 8")
    assert host.log_sent() == b""
    token.approve_text("pcr 8 any")
    assert host.refresh().verdict == "good"


@pytest.mark.parametrize("count", [3000, pytest.param(100_000, marks=pytest.mark.full)])
def test_a_long_log_is_sent_once(host, token, count):
    for number in range(count):
        host.machine.run(f"/usr/lib/x86_64-linux-gnu/library-{number}.so")
    assert host.refresh().unapproved == count
    assert host.log_sent() == b"".join(host.machine.entries[3:])
    assert token.approve_pending().count("/library-") == count

    host.machine.run("/bin/sh", b"/usr/bin/bash")
    reply = host.refresh()
    assert (reply.verdict, reply.entries) == ("good", count + 4)
    assert host.log_sent() == SHELL


@pytest.mark.full
@pytest.mark.parametrize(("length", "most"), [(1, 1_000_000), (2048, 65_536)])
def test_a_log_fills_up_by_its_files_or_by_their_paths(host, length, most):
    """The log has two files already, whose paths take the room of one long one."""
    one = entry(template(b"x" * length, bytes(range(32))))
    reply = host.refresh()
    for _ in range(most):
        batch = struct.pack("<I", reply.entries) + one * (16_000 // len(one))
        if (reply := host.session.ask(LOG, batch)).verdict == "log-full":
            break
    assert (reply.verdict, reply.entries - 3) == ("log-full", most - (2 if length == 1 else 1))
