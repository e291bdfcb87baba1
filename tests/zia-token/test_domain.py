# SPDX-License-Identifier: GPL-2.0-or-later
"""The authority: its escrow, its updates, and what they do to running tokens."""

import json
import re
import shutil
import socket
import struct
import time
import unicodedata

import pytest
from nacl import public

import peer
from peer import Host, Link, enrol
from support import token_wire as wire
from support.token_wire import Service, State, Status
from support.zia_token import PIN, SEALED_HEAD, Domain, finish, reseal, unseal

pytestmark = pytest.mark.host


def held(token):
    return {(kek["name"], kek["epoch"]) for kek in json.loads(token.run("keks", "--json"))}


def states(domain):
    return {device["name"]: device["state"] for device in domain.listing()["devices"]}


def push(token, update):
    """Gives the status of the last receipt."""
    link = Link(token.port)
    for offset in range(0, len(update), 1024):
        head = wire.HEADER.pack(1, peer.PIECE, b"push")
        list(link.arrivals())
        receipt = link.ask(head + struct.pack("<II1024s", offset, len(update), update[offset:]))
    return receipt[12]


@pytest.fixture
def bob(domain, token, new_token):
    """Bob's token. He shares group:staff with Alice."""
    bob = new_token()
    enrol(domain, bob, "watch", "--user=bob")
    domain.publish("issue", "group:staff", "--members", "alice, bob")
    return bob


def test_a_stolen_authority_gives_no_key_and_certifies_nothing(domain, token, bob, tmp_path):
    seed, keks = domain.secrets()
    files = [path for path in domain.folder.rglob("*") if path.is_file()]
    assert len(keks) == 3 and len(files) == 5
    for path in files:
        assert not path.stat().st_mode & 0o077
        assert not any(key in path.read_bytes() for key in (seed, *keks.values()))

    (tmp_path / "guess").write_text("00000-00000-00000-00000-00000-00000")
    renew = ["domain", "renew"]
    assert "code is wrong" in domain.zia(*renew, "--password-file", tmp_path / "guess", status=6)
    assert "--password-file" in domain.zia(*renew, status=6)


def test_an_update_opens_with_the_tokens_key_under_the_pin(domain, token, kek):
    update, secrets = unseal((token.folder / "state").read_bytes(), PIN)
    box = public.SealedBox(public.PrivateKey(secrets[32:64]))
    assert box.decrypt(update[-64 - 112 : -64])[32:] == domain.keks()[kek]


def test_the_recovery_code_may_be_typed_loosely(domain):
    assert re.fullmatch(r"([0-9A-HJKMNP-TV-Z]{5}-){5}[0-9A-HJKMNP-TV-Z]{5}", domain.code)
    loose = domain.code.lower().replace("-", " ").replace("0", "O").replace("1", "l")
    domain.code_file.write_bytes(f"\ufeff {loose}\r\n".encode())
    domain.change("renew")


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
def test_a_passphrase_opens_with_its_accents_typed_either_way(domain, stored):
    phrase = "crème brûlée à Noël"
    reseal(domain.escrow, domain.code.replace("-", ""), unicodedata.normalize(stored, phrase), 2)
    for typed in ("NFC", "NFD"):
        domain.code_file.write_text(unicodedata.normalize(typed, phrase))
        domain.change("renew")
    domain.code_file.write_text("creme brulee a Noel")
    assert "passphrase is wrong" in domain.change("renew", status=6)


def test_a_passphrase_that_a_computer_could_guess_is_refused(domain, tmp_path):
    (tmp_path / "weak").write_text("password123456")
    said = domain.change("change-secret", "--new-password-file", tmp_path / "weak", status=6)
    assert "could guess" in said
    domain.change("renew")


def test_an_option_that_would_do_nothing_is_refused(domain, token, new_token):
    Host(domain, "laptop")
    before, request = domain.escrow.read_bytes(), new_token().request()
    certify = ["certify", "pi", request, "--user=bob"]
    assert "goes with --replaces" in domain.change(*certify, "--keep-keks", status=2)
    assert "laptop is a host" in domain.change("revoke", "laptop", "--keep-keks", status=2)
    assert "--domain is empty" in domain.change("renew", "--domain=", status=2)
    assert "--state is empty" in token.run("status", "--state=", status=2)
    for words in (["enrol"], ["diff", "one", "other"]):
        assert "takes no --host" in domain.zia("attest", *words, "--host=laptop", status=2)
    assert domain.escrow.read_bytes() == before
    domain.change(*certify)


@pytest.mark.full
def test_a_passphrase_can_replace_the_code(domain, token, tmp_path):
    keks, passphrase = domain.keks(), tmp_path / "passphrase"
    passphrase.write_text("too short\n")
    domain.change("change-secret", "--new-password-file", passphrase, status=6)
    passphrase.write_text("correct horse battery\n")
    domain.change("change-secret", "--new-password-file", passphrase)
    assert SEALED_HEAD.unpack_from(domain.escrow.read_bytes())[3:5] == (3, 256)

    said = domain.zia("domain", "change-secret", "--password-file", passphrase)
    domain.change("renew", status=6)
    (domain.code,) = re.findall(r"Recovery code: (\S+)", said)
    assert domain.keks() == keks


def test_a_changed_damaged_or_newer_escrow_is_refused(domain, token):
    good = domain.escrow.read_bytes()
    for bad, message in [
        (good.replace(b"\5alice", b"\5thief"), "was changed"),
        (good[:-1], "was changed"),
        (good[:100], "damaged"),
        (good[:4] + b"\2" + good[5:], "unknown version"),
    ]:
        domain.escrow.write_bytes(bad)
        assert message in domain.change("renew", status=6)
    domain.escrow.write_bytes(good)
    assert "has a domain already" in domain.zia("domain", "init", status=4)
    assert domain.escrow.read_bytes() == good


def test_a_removed_member_never_gets_the_new_epoch(domain, token, bob):
    assert held(bob) == {("user:bob", 1), ("group:staff", 1)}
    old = domain.update("watch").read_bytes()
    assert "zia rekey" in domain.publish("remove-member", "group:staff", "bob")
    assert held(bob) == {("user:bob", 1)}
    assert held(token) == {("user:alice", 1), ("group:staff", 1), ("group:staff", 2)}
    assert push(bob, old) == 4 and held(bob) == {("user:bob", 1)}

    domain.publish("retire", "group:staff")
    assert held(token) == {("user:alice", 1), ("group:staff", 2)}
    assert len(set(domain.keks().values())) == 4
    domain.publish("retire", "group:staff", "1")
    domain.publish("add-member", "group:staff", "bob")
    assert held(bob) == {("user:bob", 1), ("group:staff", 1), ("group:staff", 2)}


def test_a_world_kek_goes_to_everyone(domain, token, bob):
    domain.publish("issue", "world:laptop")
    assert held(token) & held(bob) == {("group:staff", 1), ("world:laptop", 1)}


def test_a_replacement_opens_what_the_lost_token_did(domain, token, bob, host, session, new_token):
    descriptor = session.done(Service.MAKE_SET, domain.ref("user:alice"))
    pair = session.done(Service.FRESH, descriptor + b"\1")
    fresh = new_token()
    enrol(domain, fresh, "new-phone", "--replaces=phone")
    domain.zia("domain", "deliver")
    host.pair(fresh)
    assert host.connect(fresh).done(Service.UNWRAP, descriptor + pair[:40]) == b"\1" + pair[40:]
    assert held(fresh) == {(name, n) for name in ("user:alice", "group:staff") for n in (1, 2)}
    assert ("group:staff", 2) in held(bob) - held(token)
    assert states(domain)["phone"] == "revoked"

    domain.zia("domain", "deliver", "phone")
    assert session.state() == State.REVOKED and held(token) == set()
    assert "was revoked" in domain.change("certify", "x", token.request(), "--user=a", status=5)


def test_revoking_a_host_ends_its_session_for_good(domain, token, host, session, kek):
    desk = Host(domain, "desk")
    desk.pair(token)
    assert "desk.zia" in domain.publish("revoke", "laptop")
    assert host.key in domain.update("desk").read_bytes()
    assert session.state() == State.REVOKED
    assert session.ask(Service.MAKE_SET, kek) == (Status.NO_LEASE, b"")
    token.kill()
    token.unlock()
    assert [each.connect(token).state() for each in (host, desk)] == [State.REVOKED, State.OK]
    assert "laptop" not in token.run("hosts")
    assert "cannot be renewed" in domain.change("renew", "laptop", status=5)


def test_renewal_keeps_keys_and_bindings(domain, token, host):
    domain.publish("renew", "--days=7")
    host.cert = host.latest_cert()
    session = host.connect(token)
    assert session.state() == State.OK
    for cert in (host.cert, session.end.token_cert):
        assert round((wire.CERT.unpack_from(cert)[4] - time.time()) / 86400) == 7


def test_an_update_waits_for_a_locked_token(domain, token):
    token.run("lock")
    assert "lacks its update" in domain.change("rotate", "user:alice")
    assert "it is locked" in domain.zia("domain", "deliver", status=7)
    assert states(domain) == {"phone": "undelivered"}
    token.unlock()
    domain.zia("domain", "deliver")
    assert states(domain) == {"phone": "valid"} and len(held(token)) == 2


def test_a_forged_receipt_does_not_count_as_delivery(domain, token):
    token.run("lock")
    domain.change("rotate", "user:alice")
    with socket.socket(type=socket.SOCK_DGRAM) as forger:
        forger.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*forger.getsockname())
        command = domain.zia.start("domain", "deliver", "phone", address)
        piece, sender = forger.recvfrom(2048)
        its_hash = piece[16:][48:80]
        head = wire.HEADER.pack(1, peer.RECEIPT, piece[4:8]) + piece[12:16]
        forger.sendto(head + b"\1\0\0\0" + its_hash, sender)
        assert "something else answers" in finish(command, 7)
    assert states(domain) == {"phone": "undelivered"}


def test_tokens_take_only_their_own_authoritys_updates(domain, token, bob, new_token, tmp_path):
    (tmp_path / "other").mkdir()
    other, fresh = Domain(tmp_path / "other"), new_token()
    other.change("certify", "phone", token.request(), "--user=mallory")
    other.change("certify", "fresh", fresh.request(), "--user=mallory")
    good, changed = domain.update("phone").read_bytes(), tmp_path / "changed"
    changed.write_bytes(good.replace(b"staff", b"stuff"))
    for path, status, message in [
        (other.update("phone"), 5, "another domain"),
        (domain.update("watch"), 6, "another device"),
        (changed, 6, "damaged"),
    ]:
        assert message in token.run("import", path, status=status)
        assert push(token, path.read_bytes()) == 3
    assert push(token, good) == 1 and token.status()["user"] == "alice"
    assert push(fresh, other.update("fresh").read_bytes()) == 3
    assert not fresh.status()["certified"]


def test_a_token_holds_48_keks_and_one_more_changes_nothing(domain, token, session):
    token.run("lock")
    for _ in range(47):
        domain.change("rotate", "user:alice")
    before = domain.escrow.read_bytes()
    assert "zia domain retire" in domain.change("rotate", "user:alice", status=5)
    assert domain.escrow.read_bytes() == before
    token.unlock()
    domain.zia("domain", "deliver")
    assert set(session.leases()) == set(domain.keks()) and len(session.leases()) == 48


def test_the_escrow_alone_restores_the_authority(domain, token):
    backup = domain.escrow.read_bytes()
    domain.publish("renew")
    shutil.rmtree(domain.folder)
    domain.folder.mkdir()
    domain.escrow.write_bytes(backup)
    assert "address is not known" in domain.change("issue", "world:home")
    domain.zia("domain", "deliver", "phone", token.address)
    assert held(token) == {("user:alice", 1), ("world:home", 1)}


def test_an_escrow_that_is_older_than_an_update_changes_nothing(domain, token, host):
    backup = domain.escrow.read_bytes()
    domain.publish("rotate", "user:alice")
    latest = domain.escrow.read_bytes()
    domain.escrow.write_bytes(backup)
    assert "restore the latest escrow" in domain.change("rotate", "user:alice", status=4)
    assert domain.escrow.read_bytes() == backup
    domain.escrow.write_bytes(latest)
    domain.publish("renew")


@pytest.mark.parametrize(
    ("lost", "later"),
    [
        ("rotate user:alice", "rotate user:alice"),
        ("rotate user:alice", "renew"),
        ("issue user:work --members=alice", "renew"),
    ],
)
def test_a_token_gives_up_no_kek_to_an_old_escrow(domain, token, lost, later):
    backup = domain.escrow.read_bytes()
    domain.publish(*lost.split())
    before = (token.folder / "state").read_bytes()
    shutil.rmtree(domain.folder / "updates")
    domain.escrow.write_bytes(backup)
    domain.change(*later.split())
    assert "old copy" in domain.zia("domain", "deliver", "phone", token.address, status=7)
    assert "lacks a KEK" in token.run("import", domain.update("phone"), status=5)
    assert (token.folder / "state").read_bytes() == before


def test_an_old_escrow_is_noticed_by_a_device_that_it_lacks(domain, token):
    backup = domain.escrow.read_bytes()
    Host(domain, "desk")
    domain.escrow.write_bytes(backup)
    assert "older than the update of desk" in domain.change("renew", status=4)


def test_revoking_a_token_says_how_to_take_its_keks(domain, token):
    assert "'zia domain deliver phone'" in domain.change("revoke", "phone")
    assert held(token) == {("user:alice", 1)}
    domain.zia("domain", "deliver", "phone")
    assert held(token) == set()


def test_commands_at_the_same_time_lose_no_kek(domain, token):
    words = ["domain", "rotate", "user:alice", "--password-file", domain.code_file]
    for command in [domain.zia.start(*words) for _ in range(6)]:
        finish(command)
    assert len(domain.keks()) == 7


def test_mistakes_are_named_and_change_nothing(domain, token, bob, host, new_token):
    request, before = new_token().request(), domain.escrow.read_bytes()
    mistyped = request[:20] + ("B" if request[20] == "A" else "A") + request[21:]
    for words, status, message in [
        (["certify", "pi", request], 2, "--user USER"),
        (["certify", "pi", mistyped, "--user=carol"], 6, "mistyped"),
        (["certify", "pi", request.replace("-1-", "-2-", 1), "--user=carol"], 6, "version 1"),
        (["certify", "../pi", request, "--user=carol"], 2, "cannot be a name"),
        (["certify", "PHONE", request, "--user=carol"], 4, "is taken"),
        (["certify", "pi", request, "--replaces=laptop"], 2, "only a token"),
        (["certify", "pi", host.request], 4, "certified already, as laptop"),
        (["issue", "staff", "--members=alice"], 2, "group:NAME"),
        (["issue", "group:staff", "--members=alice"], 4, "exists"),
        (["issue", "group:new"], 2, "--members"),
        (["issue", "group:new", "--members=alice,bobb"], 3, "'bobb'"),
        (["issue", "user:pair", "--members=alice,bob"], 2, "one member"),
        (["add-member", "user:alice", "bob"], 5, "one user's"),
        (["remove-member", "group:staff", "carol"], 3, "no member"),
        (["rotate", "group:none"], 3, "no KEK"),
        (["retire", "group:staff", "2"], 2, "epochs 1 to 1"),
        (["mark", "group:staff", "maybe"], 2, "'trusted' or"),
        (["revoke", "\x1b[2J"], 3, r"'\x1b[2J'"),
    ]:
        assert message in domain.change(*words, status=status)
    for address in ("a b", "[::1", "host:0", "host:65536", "host:port", ""):
        assert "HOST:PORT" in domain.zia("domain", "deliver", "phone", address, status=2)
    assert domain.escrow.read_bytes() == before
    domain.change("certify", "pi", f" {request[:40]}\r\n{request[40:]}\n", "--user=carol")
