# SPDX-License-Identifier: GPL-2.0-or-later
"""The tools take what is at a limit and refuse what is beyond it, in little time and memory."""

import base64
import hashlib
import os
import struct
from contextlib import closing

import pytest
from nacl import bindings, pwhash

from support import token_wire as wire
from support.zia_token import SEALED_HEAD, Domain, Program, Token, unseal

USAGE, NOT_FOUND, REFUSED, BAD_INPUT, SYSTEM = 2, 3, 5, 6, 8
CAP = ["prlimit", f"--as={192 << 20}", "--cpu=10"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def domain(here):
    domain = Domain(here)
    domain.zia = Program("zia", domain.variables, CAP)
    return domain


@pytest.fixture
def token(here):
    with closing(Token(here / "token", prefix=CAP)) as token:
        yield token


def netauth(*words, **how):
    return Program("netauth", {}, CAP)(*words, **how)


def test_the_cap_binds(here, domain):
    (here / "words").write_text("a passphrase takes 256 MiB to stretch")
    said = domain.change("change-secret", "--new-password-file", "words", status=SYSTEM)
    assert "256 MiB of free memory" in said


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recover . out --escrow /dev/zero", "not an escrow"),
        ("recover . out --backups /dev/zero", "larger than 1 MiB"),
        ("domain issue world:a --password-file /dev/zero", "larger than 1 MiB"),
        ("domain import /dev/zero", "update"),
        ("attest sign /dev/zero --host a --password-file recovery-code", "longer than 64 MiB"),
    ],
)
def test_zia_stops_reading_an_endless_file(domain, command, cause):
    assert cause in domain.zia(*command.split(), status=BAD_INPUT)


def test_the_length_of_a_password(here, domain):
    for length, cause in (1024, "is wrong"), (1025, "too long for a password"):
        (here / "recovery-code").write_text("x" * length)
        assert cause in domain.change("issue", "world:a", status=BAD_INPUT)


def test_the_tokens_times_and_files(token):
    unlock = ("unlock", "--pin-file", token.pin_file, "--for")
    assert "30 days" in token.run(*unlock, "30d")
    assert "to 30 days" in token.run(*unlock, "31d", status=USAGE)
    assert "to 730 days" in token.run("pair", "--for", "731d", status=USAGE)
    assert "/dev/zero" in token.run("import", "/dev/zero", status=BAD_INPUT)
    token.run("stop")
    os.truncate(token.folder / "settings", (1 << 20) + 1)
    assert "too large" in token.run("run", status=SYSTEM)


def request():
    key = os.urandom(32)
    return "zia-host-1-" + base64.urlsafe_b64encode(key + hashlib.sha256(key).digest()[:4]).decode()


def test_a_devices_name_and_days(domain):
    domain.change("certify", "n" * 32, request(), "--days=36500")
    assert "up to 32" in domain.change("certify", "n" * 33, request(), status=USAGE)
    assert "36500" in domain.change("certify", "a", request(), "--days=36501", status=USAGE)


def test_an_escrow_cannot_ask_for_any_amount_of_memory(domain):
    for mib, status, cause in (4096, SYSTEM, "4096 MiB of free"), (4097, BAD_INPUT, "damaged"):
        with domain.escrow.open("r+b") as file:
            os.pwrite(file.fileno(), struct.pack("<I", mib), 12)
        assert cause in domain.change("issue", "world:a", status=status)


def fill(domain, devices=0, keks=1, epochs=1, members=0):
    """Rewrites a new escrow. The first KEK, group:0, has the epochs and the members."""

    def string(text):
        return bytes([len(text)]) + text.encode()

    def listed(items):
        return struct.pack("<H", len(items)) + b"".join(items)

    data, code = domain.escrow.read_bytes(), domain.code.replace("-", "")
    clear, secret = unseal(data, code)
    cert, box_key = wire.Domain().certify(wire.TOKEN, bytes(32)), wire.key_pair().public.data
    newest = {number: 1 if number else epochs for number in range(keks)}
    clear = clear[:40] + listed([cert + bytes(1) + box_key + string("alice")] * devices)
    clear += listed(
        [string(f"group:{n}") + struct.pack("<Q8xBxII", n, 2, e, e) for n, e in newest.items()]
    )
    clear += listed([bytes(2) + string(f"u{number}") for number in range(members)])
    refs = [struct.pack("<Q8xI", n, e + 1) for n in newest for e in range(newest[n])]
    secret = secret[:32] + listed([ref + os.urandom(32) for ref in refs])

    *head, passes, mib, salt, nonce, _ = SEALED_HEAD.unpack_from(data)
    key = pwhash.argon2id.kdf(32, code.encode(), salt, passes, mib << 20)
    clear = SEALED_HEAD.pack(*head, passes, mib, salt, nonce, len(clear)) + clear
    sealed = bindings.crypto_aead_xchacha20poly1305_ietf_encrypt(secret, clear, nonce, key)
    domain.escrow.write_bytes(clear + sealed)


@pytest.mark.parametrize(
    ("nearly_full", "command", "cause"),
    [
        ({"keks": 1023}, "issue world:{name}", "1024 KEKs"),
        ({"epochs": 4095}, "rotate group:0", "4096 keys"),
        ({"members": 4095, "devices": 1}, "issue group:{name} --members alice", "4096 member"),
        pytest.param(
            {"devices": 1023}, "certify {name} {request}", "1024 devices", marks=pytest.mark.full
        ),
    ],
)
def test_a_full_domain_refuses_one_more(domain, nearly_full, command, cause):
    fill(domain, **nearly_full)
    domain.change(*command.format(name="last", request=request()).split())
    before = domain.escrow.read_bytes()
    words = command.format(name="more", request=request()).split()
    assert cause in domain.change(*words, status=REFUSED)
    assert domain.escrow.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("service s{0} port {0} loopback\n", "at most 4096 services"),
        ("allow program {1}/{0} to bind port 1\n", "at most 4096 programs"),
    ],
)
def test_a_policys_services_and_programs(here, line, cause):
    for number in range(4098 * ("program" in line)):
        (here / str(number)).write_bytes(b"\x7fELF")
        (here / str(number)).chmod(0o755)
    for count, status, said in (4096, 0, "no errors"), (4097, BAD_INPUT, cause):
        lines = (line.format(number + 1, here) for number in range(count))
        (here / "policy").write_text("version 1\n" + "".join(lines))
        assert said in netauth("check", "policy", status=status)


def test_a_policys_size_and_names():
    assert "larger than 8 MiB" in netauth("check", "/dev/zero", status=BAD_INPUT)
    for length, status, said in (64, 0, "no errors"), (65, BAD_INPUT, "up to 64"):
        text = f"version 1\nservice {'s' * length} port 1 loopback\n"
        assert said in netauth("check", "-", typed=text, status=status)


def test_enrolled_users(here):
    keys = (base64.b64encode(os.urandom(32)).decode() for _ in range(10_001))
    lines = [f"user a 1001 {key}\n" for key in keys]
    for count, status, said in (10_000, NOT_FOUND, "no signed"), (None, BAD_INPUT, "at most 10000"):
        (here / "enrolled").write_text("version 1\n" + "".join(lines[:count]))
        assert said in netauth("verify-log", "--config", here, status=status)


def test_a_logs_line(here):
    (here / "enrolled").write_text(f"version 1\nuser a 1001 {'B' * 42}A=\n")
    verify = ("verify-log", "log", "--config", here)
    (here / "log").write_bytes(bytes(2 << 20) + b"\n" + b"x" * (1 << 20))
    assert "no signed" in netauth(*verify, status=NOT_FOUND)
    (here / "log").write_bytes(b"\n" + b"x" * ((1 << 20) + 1))
    assert "line 2 is longer than 1 MiB" in netauth(*verify, status=BAD_INPUT)
