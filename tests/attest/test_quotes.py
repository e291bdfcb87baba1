# SPDX-License-Identifier: GPL-2.0-or-later
"""A lease needs the enrolled key's signature on a fresh quote for this session."""

import random

import pytest

from parties import BOOT_SIZE, CHALLENGE, QUOTE, Prover, Session, Token

pytestmark = pytest.mark.host

PERIOD = 10_000


def test_a_lease_runs_for_the_period_from_the_nonce(host, token):
    token.now += PERIOD
    qualifier = host.qualifier()
    token.now += 3000
    assert host.session.lease() == 0
    assert host.deliver(host.machine.quote(qualifier)) == "good"
    assert host.session.lease() == PERIOD - 3000
    token.now += PERIOD - 3001
    assert host.session.lease() == 1
    token.now += 1
    assert host.session.lease() == 0


def test_a_quote_is_stale_a_period_after_its_nonce(host, token):
    qualifier = host.qualifier()
    token.now += PERIOD
    assert host.deliver(host.machine.quote(qualifier)) == "stale"
    assert host.session.lease() == 0


def test_a_new_period_holds_at_once(host, token):
    assert token.owner("period") == "10\n"
    token.owner("period", "1")
    assert host.session.lease() == 1000
    assert host.refresh().period == 1
    for wrong in ("0", "86401", "1.5"):
        assert "from 1 to 86400" in token.owner("period", wrong, status=2)


def test_a_replayed_quote_is_refused(host, token):
    quote = host.last(QUOTE)
    token.now += 4000
    assert host.session.ask(QUOTE, quote).verdict == "wrong-nonce"
    host.qualifier()
    assert host.session.ask(QUOTE, quote).verdict == "wrong-nonce"
    assert host.session.lease() == PERIOD - 4000


def test_only_the_latest_nonce_counts_and_only_once(host):
    first, second = host.qualifier(), host.qualifier()
    assert host.deliver(host.machine.quote(first)) == "wrong-nonce"
    assert host.deliver(host.machine.quote(second)) == "wrong-nonce"
    assert host.deliver(host.machine.quote(host.qualifier())) == "good"


def test_a_quote_for_another_session_is_refused(host, token):
    """An impostor passes its own nonce to the true host, which quotes it for its own session."""
    impostor = Session(token)
    assert impostor.lease() == 0
    true, host.session = host.session, impostor
    impostor.handshake, own = true.handshake, impostor.handshake
    assert host.refresh().verdict == "wrong-nonce"
    assert impostor.lease() == 0
    impostor.handshake = own
    assert host.refresh().verdict == "good"


def test_a_quote_from_another_tpm_is_refused(host, twin):
    twin.meddle = lambda kind, body: host.last(CHALLENGE) if kind == CHALLENGE else body
    assert twin.refresh().verdict == "bad-signature"
    assert twin.session.lease() == 0


@pytest.mark.parametrize(
    ("pcrs", "bank"), [(0x3FF, 0xB), (0x7FE, 0xB), (0x103FF, 0xB), (0xFFF, 0xB), (0x7FF, 0xC)]
)
def test_a_quote_of_other_pcrs_is_refused(host, pcrs, bank):
    assert host.deliver(host.machine.quote(host.qualifier(), pcrs, bank)) == "bad-quote"


def test_a_signed_statement_of_another_type_is_refused(host):
    assert host.deliver(host.machine.signed_time(host.qualifier())) == "bad-quote"


def test_no_byte_of_a_quote_can_be_changed(host, token):
    token.now += PERIOD
    for place in range(0, len(host.last(QUOTE)), 7):
        changed = bytearray(host.last(QUOTE)[:BOOT_SIZE] + host.machine.quote(host.qualifier()))
        changed[place] ^= 1
        expected = "log-mismatch" if place < BOOT_SIZE else "bad-signature"
        assert host.session.ask(QUOTE, bytes(changed)).verdict == expected
        assert host.session.lease() == 0


@pytest.mark.parametrize("event", ["reboot", "suspend_and_resume"])
def test_a_reset_ends_a_sessions_standing_but_a_new_session_starts_afresh(host, token, event):
    getattr(host.machine, event)()
    if event == "reboot":
        host.machine.run("/usr/bin/zia-attest")
    host.restart()
    assert host.refresh().verdict == "reset"
    assert host.session.lease() == 0
    assert host.refresh().verdict == "reset"

    host.session = Session(token)
    assert host.refresh().verdict == "good"
    assert host.log_sent() == (host.machine.log.read_bytes() if event == "reboot" else b"")


def test_a_nonce_from_before_a_reboot_earns_nothing(host, token):
    session = Session(token)
    qualifier = host.qualifier(session)
    host.machine.reboot()
    host.machine.run("/usr/bin/bash")
    host.machine.run("/usr/bin/zia-attest")
    host.restart()
    host.session = Session(token, "elsewhere")
    host.sent, sent = [], host.sent
    host.refresh()  # Loads the key again.
    host.sent = sent
    assert host.deliver(host.machine.quote(qualifier), session) == "again"
    assert [each.lease() for each in token.sessions] == [0, 0, 0]


def test_a_restarted_token_keeps_the_enrolment_and_asks_for_the_log(host, token, keep):
    host.session = Session(keep(Token(token.folder)))
    assert host.session.lease() == 0
    assert host.refresh().verdict == "good"
    assert host.log_sent() == host.machine.log.read_bytes()


def test_a_prover_recovers_when_the_tpm_drops_its_key(host, token):
    host.machine.suspend_and_resume()
    host.session = Session(token)
    assert host.refresh().verdict == "host-failed"
    assert host.refresh().verdict == "good"


def test_a_missing_tpm_is_named(machine, token, keep):
    machine.device = str(machine.folder / "absent")
    verdict, detail = keep(Prover(machine, Session(token))).refresh().said
    assert verdict == "host-failed"
    assert detail == f"cannot open the TPM 2.0 at {machine.device}: No such file or directory"


def test_other_versions_and_requests_are_refused(host):
    assert host.session.answer(b"\2\1" + host.last(CHALLENGE))[:2] == b"\1\2"
    for kind in (0, 7, 255):
        assert host.session.ask(kind, b"").verdict == "malformed"
    assert host.session.ask(CHALLENGE, host.last(CHALLENGE) + b"\0").verdict == "malformed"
    assert host.session.answer(b"")[:2] == b"\1\3"


def test_damaged_messages_give_no_lease_and_do_no_lasting_harm(stranger, token):
    stranger.enrol(token.owner)
    samples = list(stranger.sent)
    stranger.refresh()
    samples += stranger.sent
    stranger.propose("zia-criteria 1\npcr 1 any\nrequire /a\\x20b\nperiod 4\n")
    samples += stranger.sent
    token.approve_pending()
    token.now += PERIOD

    dice = random.Random(1)
    for _ in range(3000):
        kind, body = dice.choice(samples)
        damaged = bytearray(body[: dice.choice([len(body), dice.randrange(len(body)) + 1])])
        for _ in range(dice.randrange(3)):
            damaged[dice.randrange(len(damaged))] = dice.choice([0, 255, dice.randrange(256)])
        stranger.session.ask(kind, bytes(damaged))
        assert stranger.session.lease() == 0
    token.approve_text("pcr 0 any")
    stranger.machine.run("/a b", b"/usr/bin/bash")
    assert stranger.refresh().verdict == "good"
