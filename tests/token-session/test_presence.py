# SPDX-License-Identifier: GPL-2.0-or-later
"""What ends a session, what does not, and when."""

import errno
import os
import random
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import token_wire as wire
from support.kernel_features import CAN_REHEARSE_SUSPEND
from support.mock_token import DAY, MockToken, new_ref, read_event
from support.ncr_ioctl import N, as_user, refused, setting
from support.paths import ON_DEBUG_KERNEL
from support.token_wire import Frame, Service, State

pytestmark = pytest.mark.icount

ALICE, BOB = 1001, 1002
SLACK = 0.02  # For Python to notice.


def pending(watch):
    events = []
    while select.select([watch], [], [], 0)[0]:
        events.append(read_event(watch))
    return events


def milliseconds_until(moment):
    return max(0, int(1000 * (moment - time.monotonic())))


def fall_silent(token):
    """Answers one more poll, and then keeps its answers. Returns them, and when that poll came."""
    times, kept = [], []

    def from_host(datagram):
        times.append(time.monotonic())
        return [datagram]

    def to_host(datagram):
        kept.append(datagram)
        return kept[:1] if len(kept) == 1 else []

    answers = token.status.answers
    token.wait(lambda status: status.answers > answers)
    token.from_host, token.to_host = from_host, to_host
    token.wait(lambda status: status.answers > answers + 1)
    return kept, times[0]


def lifetime(watch, since, meanwhile=None):
    """How long after `since` the session ends."""
    while meanwhile and not select.select([watch], [], [], 0.04)[0]:
        meanwhile()
    assert read_event(watch).state == N.TOKEN_AWAY
    return time.monotonic() - since


def test_it_polls_once_a_second(token):
    before = token.status
    time.sleep(10)
    assert token.status.polls - before.polls == token.status.answers - before.answers == 10


def test_silence_ends_it_two_seconds_after_the_last_answered_poll(token, watch):
    kept, sent = fall_silent(token)
    span = lifetime(watch, sent)
    print(f"ended {span:.4f} s after the poll")
    assert span == pytest.approx(2, abs=SLACK)
    assert len([datagram for datagram in kept if datagram[1] == wire.DATA]) == 11
    assert token.status.hash == bytes(32)


def test_a_delayed_answer_counts_from_when_its_poll_was_sent(token, watch):
    kept, sent = fall_silent(token)
    time.sleep(sent + 1.9 - time.monotonic())
    token.inject(kept[1])
    assert lifetime(watch, sent) == pytest.approx(3, abs=SLACK)


def test_an_answer_after_the_deadline_revives_nothing(token, watch):
    kept, sent = fall_silent(token)
    lifetime(watch, sent)
    token.inject(*[datagram for datagram in kept if datagram[1] == wire.DATA])
    assert (token.status.state, token.status.sessions) == (N.TOKEN_AWAY, 1)


def test_it_is_back_within_a_fifth_of_a_second(token, watch):
    token.near = False
    token.wait_for(N.TOKEN_AWAY)
    time.sleep(7)
    pending(watch)
    token.near, start = True, time.monotonic()
    assert read_event(watch).state == N.TOKEN_PRESENT
    assert time.monotonic() - start < 0.2 + 2 * SLACK


def forgeries(token, genuine, rng):
    """What someone without the session's keys can send."""
    at = rng.randrange(len(genuine))
    return [
        genuine,
        genuine[:at],
        genuine[:at] + bytes([genuine[at] ^ 1 << rng.randrange(8)]) + genuine[at + 1 :],
        genuine[:8] + rng.randbytes(8) + genuine[16:],
        genuine[:8] + b"\xff" * 8 + genuine[16:],
        genuine[:16] + rng.randbytes(rng.randrange(1400)),
        token.session.welcome,
        rng.randbytes(rng.randrange(3000)),
    ]


def test_replays_and_forgeries_do_not_extend_it(token, watch):
    (kept, sent), rng = fall_silent(token), random.Random(1)
    span = lifetime(watch, sent, lambda: token.inject(*forgeries(token, kept[0], rng)))
    assert span == pytest.approx(2, abs=SLACK)
    assert token.status.dropped > 300


def test_only_an_answer_to_a_new_poll_extends_it(token, watch):
    _, sent = fall_silent(token)
    token.near = False
    answered = token.session.slots[0].id
    frames = [Frame(Service.POLL, id=number) for number in (0, 1, answered, answered + 100)]
    frames += [Frame(Service.UNWRAP, slot=slot, id=answered + 1) for slot in (0, 1)]
    reply = wire.poll_reply(State.OK, {token.kek: DAY})

    def babble():
        token.inject(*(token.session.seal(*frame.carrying(reply)) for frame in frames))

    assert lifetime(watch, sent, babble) == pytest.approx(2, abs=SLACK)


def test_floods_and_reordering_do_not_end_it(token, watch):
    rng, late = random.Random(2), []

    def meddle(datagram):
        late.append(datagram)
        if len(late) % 3:
            return []
        junk = [forged for _ in range(15) for forged in forgeries(token, datagram, rng)[1:]]
        return [*junk, *late[:-4:-1], *late]

    token.to_host = meddle
    time.sleep(6)
    assert pending(watch) == []
    assert token.status.dropped > 500


def test_a_refusal_from_an_earlier_session_does_not_end_this_one(token):
    recorded = []
    token.to_host = lambda datagram: recorded.append(datagram) or [datagram]
    token.leave()
    token.come_back()
    number = token.session.number
    token.inject(*recorded, *(datagram[:4] + number + datagram[8:] for datagram in recorded))
    assert (token.status.state, token.status.sessions) == (N.TOKEN_PRESENT, 2)


def test_each_counter_in_the_window_is_taken_once(token):
    token.wait(lambda status: status.answers == 2)
    stale = [token.session.seal(Frame(Service.ATTEST, slot=1, id=1)) for _ in range(70)]
    token.inject(*reversed(stale))
    assert token.status.dropped == 70 - 64
    token.inject(*stale)
    assert token.status.dropped == 70 - 64 + 70


@pytest.mark.parametrize(
    ("said", "state"),
    [
        (State.LOCKED, N.TOKEN_LOCKED),
        (State.UNBOUND, N.TOKEN_UNBOUND),
        (State.REVOKED, N.TOKEN_REVOKED),
        pytest.param(State.UNAPPROVED, N.TOKEN_UNAPPROVED, marks=pytest.mark.full),
        pytest.param(State.BAD_CERT, N.TOKEN_BAD_HOST_CERT, marks=pytest.mark.full),
        pytest.param(200, N.TOKEN_UNBOUND, marks=pytest.mark.full),
    ],
)
def test_a_refusal_ends_it_at_the_next_poll(token, watch, said, state):
    old, start = token.status.hash, time.monotonic()
    token.state = said
    event = read_event(watch)
    assert time.monotonic() - start < 1 + SLACK
    assert (event.state, event.flags, event.leased_count) == (state, N.TOKEN_SECURING, 0)
    time.sleep(0.5)
    assert token.status.state == state
    token.come_back()
    assert token.status.hash != old


def test_killing_the_relay_ends_it_at_once(absent, watch):
    with absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
        holder = subprocess.Popen(["sleep", "100"], pass_fds=[absent.relay])
    assert pending(watch)[-1].state == N.TOKEN_PRESENT
    holder.send_signal(signal.SIGKILL)
    holder.wait()
    assert pending(watch)[0].state == N.TOKEN_NO_RELAY


@pytest.mark.skipif(ON_DEBUG_KERNEL, reason="that kernel has no /dev/snapshot")
def test_it_is_secured_before_the_host_hibernates(token):
    with open("/dev/snapshot", "rb"):
        assert (token.status.state, token.status.flags) == (N.TOKEN_SUSPENDED, 0)
    assert token.wait_for(N.TOKEN_PRESENT).sessions == 2


@pytest.mark.skipif(not CAN_REHEARSE_SUSPEND, reason="this kernel cannot rehearse a suspend")
def test_it_is_secured_before_the_host_suspends(token, watch):
    Path("/sys/module/suspend/parameters/pm_test_delay").write_text("0")
    Path("/sys/power/pm_test").write_text("freezer")
    try:
        Path("/sys/power/state").write_text("mem")
    finally:
        Path("/sys/power/pm_test").write_text("none")
    assert token.wait_for(N.TOKEN_PRESENT).sessions == 2
    assert [(event.state, event.flags) for event in pending(watch)] == [
        (N.TOKEN_SUSPENDED, N.TOKEN_SECURING),
        (N.TOKEN_SUSPENDED, 0),
        (N.TOKEN_AWAY, 0),
        (N.TOKEN_PRESENT, 0),
    ]


def test_a_user_locks_out_her_own_tokens_alone(ncr, token):
    with MockToken(ncr, ALICE).running() as one, MockToken(ncr, ALICE).running() as two:
        one.wait_for(N.TOKEN_PRESENT)
        two.wait_for(N.TOKEN_PRESENT)
        with as_user(BOB):
            with refused(errno.ENXIO, "no token"):
                ncr.call("token_lock")
            with refused(errno.EPERM):
                ncr.call("token_lock", owner=ALICE)
        with as_user(ALICE):
            watch = ncr.call("token_watch")
            ncr.call("token_lock")
        assert {(t.status.state, t.status.flags) for t in (one, two)} == {(N.TOKEN_HELD, 0)}
        time.sleep(3)
        assert (one.status.state, token.status.state) == (N.TOKEN_HELD, N.TOKEN_PRESENT)

        token.leave()
        ncr.call("token_unlock", owner=ALICE)
        two.wait_for(N.TOKEN_PRESENT)
        assert {event.uid for event in pending(watch)} == {ALICE}
        os.close(watch)


def test_a_slow_watcher_keeps_the_newest_events(ncr, absent, watch):
    with absent.attached():
        for _ in range(50):
            ncr.call("token_lock")
            ncr.call("token_unlock")
    events = pending(watch)
    assert (len(events), events[-1].state) == (64, N.TOKEN_NO_RELAY)


def test_a_lease_lapses_on_time_and_alone(token, watch):
    trusted, until = new_ref(), time.monotonic() + 2.35
    token.lease = lambda ref: milliseconds_until(until) if ref == trusted else DAY
    token.keks = token.keks | {trusted: os.urandom(32)}
    assert read_event(watch).leased_count == 2
    event = read_event(watch)
    assert time.monotonic() == pytest.approx(until, abs=SLACK)
    assert (event.state, event.flags, event.leased_count) == (N.TOKEN_PRESENT, N.TOKEN_SECURING, 1)
    leases = token.wait_for(N.TOKEN_PRESENT).leases
    assert (leases[trusted], leases[token.kek] > 0) == (0, True)


def test_a_lease_of_one_second_holds_while_attestations_come(ncr, token, watch):
    attested = [0.0]

    def attest(_):
        attested.append(time.monotonic())
        return wire.Status.OK, b""

    token.attest = attest
    token.lease = lambda _: milliseconds_until(attested[-1] + 1)
    for _ in range(8):
        ncr.read("token_attest", token=token.status.token, input=b"quote")
        time.sleep(0.8)
    assert pending(watch) == []
    assert read_event(watch).leased_count == 0
    assert time.monotonic() - attested[-1] == pytest.approx(1, abs=SLACK)


@pytest.mark.parametrize("polls", [200, pytest.param(10_000, marks=pytest.mark.full)])
def test_no_poll_ends_it_at_five_percent_loss_each_way(absent, watch, polls):
    rng = random.Random(3)
    absent.from_host = absent.to_host = lambda datagram: [datagram] * (rng.random() >= 0.05)
    with setting("token_second_ms", 100), absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
        pending(watch)
        while (status := absent.status).answers < polls and status.sessions == 1:
            time.sleep(polls / 100)
        assert pending(watch) == []
    print(f"{status.answers} of {status.polls} polls were answered")
    assert 0.85 < status.answers / status.polls < 0.95
