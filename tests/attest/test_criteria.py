# SPDX-License-Identifier: GPL-2.0-or-later
"""Only the token's owner and the domain's authority change what is approved."""

import lzma
import os
import subprocess

import pytest
from nacl.signing import SigningKey

from machine import sha256
from parties import PROPOSE, Session, Token, zia

pytestmark = pytest.mark.host

HEADING = "zia-criteria 1\n"
AUTHORITY = SigningKey(b"a" * 32)


def rule(path, contents=None):
    return f"{sha256(path.encode() if contents is None else contents).hex()}  {path}\n"


def test_a_host_cannot_approve_itself(host, token):
    host.machine.run("/tmp/evil")
    wish = HEADING + rule("/tmp/evil") + "violations allow\nperiod 86400\n"
    assert host.propose(wish).verdict == "awaiting-owner"
    reply = host.refresh()
    assert (reply.verdict, reply.period, host.session.lease()) == ("unapproved", 10, 0)
    assert "violations allow\nperiod 86400\n" in token.owner("diff")
    token.owner("reject")
    assert "run 'zia attest diff'" in token.owner("approve", status=3)
    assert "period" not in token.owner("diff")


def test_an_update_that_is_approved_beforehand_never_locks(host, token):
    update = "".join(rule(f"/usr/bin/new-{number}") for number in range(1000))
    host.propose(HEADING + update)
    assert len(host.sent) > 1
    host.propose(HEADING + rule("/usr/bin/bash", b"new bash"))
    assert token.approve_pending().count("/usr/bin/") == 1001
    assert host.session.lease()
    host.machine.run("/usr/bin/new-7")
    host.machine.run("/usr/bin/bash", b"new bash")
    assert host.refresh().verdict == "good"
    assert token.owner("diff") == HEADING + "# Nothing of laptop awaits approval.\n"


def test_approval_covers_only_what_was_shown(host, token):
    host.propose(HEADING + rule("/usr/bin/fine"))
    token.owner("diff")
    host.propose(HEADING + rule("/tmp/evil"))
    host.machine.run("/tmp/evil")
    host.refresh()
    token.owner("approve")
    assert rule("/usr/bin/fine") in token.owner("show")
    assert host.refresh().said == ("unapproved", "/tmp/evil")


def test_an_approval_can_be_withdrawn(host, token, tmp_path):
    token.owner("period", "3")
    edited = tmp_path / "edited"
    edited.write_text(token.owner("show").replace(rule("/usr/bin/bash"), rule("/usr/bin/dash")))
    assert token.owner("diff", edited) == f"- {rule('/usr/bin/bash')}+ {rule('/usr/bin/dash')}"
    assert host.session.lease() == 3000
    token.owner("approve", edited, "--replace")
    assert host.session.lease() == 0
    assert host.refresh().said == ("unapproved", "/usr/bin/bash")


def test_damaged_criteria_fail_closed_and_can_be_replaced(host, token, tmp_path):
    (tmp_path / "kept").write_text(token.owner("show"))
    token.record("criteria").write_text("zia-criteria 2\n")
    assert host.session.lease() == 0
    expected = "line 1: this release reads only version 1 of criteria"
    assert host.refresh().said == ("no-criteria", expected)
    token.owner("approve", tmp_path / "kept", "--replace")
    assert host.refresh().verdict == "good"


def test_a_name_cannot_add_a_line_or_reach_the_terminal(host, token):
    host.machine.run(" a\nperiod 9\x1b[2J\\x41\udcff ", b"")
    host.refresh()
    escaped = r"\x20a\x0aperiod 9\x1b[2J\x5cx41\xff\x20"
    assert rule(escaped, b"") in token.approve_pending()
    assert rule(escaped, b"") in token.owner("show")
    assert host.refresh().period == 10


def test_each_host_has_its_own_criteria(host, twin, token):
    twin.session = Session(token, "desk")
    twin.enrol(token.owner)
    assert twin.refresh().verdict == "no-criteria"
    assert "several hosts" in token.owner("diff", status=4)
    assert "no host 'dusk'" in token.owner("diff", "--host", "dusk", status=3)
    assert "Nothing" in token.owner("diff", "--host", sha256(b"laptop").hex()[:8])
    assert rule("/usr/bin/bash") in token.owner("diff", "--host", "desk")


def test_pieces_of_a_proposal_must_fit_together(host):
    def piece(offset, total, text):
        numbers = offset.to_bytes(4, "little") + total.to_bytes(4, "little")
        return host.session.ask(PROPOSE, numbers + text).verdict

    assert piece(4, 15, b"c") == piece(0, 1 << 27, b"z") == piece(0, 3, b"zia-") == "malformed"
    assert piece(0, 15, b"zia-") == "pending"
    assert piece(5, 15, b"c") == piece(4, 16, b"c") == piece(4, 15, b"c" * 12) == "malformed"
    assert piece(4, 15, b"criteria 1\n") == "awaiting-owner"


def signed(text, host="laptop", serial=5, key=AUTHORITY):
    text += f"host {host}\nserial {serial}\n"
    signature = key.sign(b"zia attest criteria 1" + sha256(text.encode())).signature
    return f"{text}signature {signature.hex()}\n"


def test_the_authority_changes_criteria_through_the_host(host, token, keep):
    host.session = Session(keep(Token(token.folder, bytes(AUTHORITY.verify_key))))
    old = token.owner("show")
    new = old.replace(HEADING, HEADING + rule("/opt/tool"))
    host.machine.run("/opt/tool")

    forged = "they are not as this domain's authority signed them"
    assert host.propose(signed(new, key=SigningKey(b"b" * 32))).said == ("refused", forged)
    assert host.propose(signed(old) + rule("/opt/tool")).said == ("refused", forged)
    assert host.propose(signed(new, "desk")).said == ("refused", "they are for another host")
    assert host.refresh().verdict == "unapproved"
    assert host.propose(signed(new).replace("\n", "\r\n")).verdict == "good"
    assert host.refresh().verdict == "good"

    assert host.propose(signed(old, "*", 6)).verdict == "good"
    token.approve_text(old.removeprefix(HEADING), "--replace")
    assert "no newer" in host.propose(signed(new)).said[1]
    assert host.refresh().verdict == "unapproved"


CLEAN = HEADING + rule("/opt/my tool") + "pcr 3 any\nrequire /opt/my tool\nperiod 5\n"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "tabs": CLEAN.replace("  ", "\t").replace("pcr 3 ", "\tpcr\t3\t").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "comments and blanks": ("# Ours\n\n" + CLEAN.replace("\n", " \n\n")).encode(),
    "capitals": CLEAN.replace(CLEAN[15:79], CLEAN[15:79].upper()).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_criteria_are_read_as_editors_save_them(tmp_path, form):
    (tmp_path / "empty").write_text(HEADING)
    (tmp_path / "saved").write_bytes(SAVED[form])
    added = zia("attest", "diff", tmp_path / "empty", tmp_path / "saved")
    assert HEADING + added.replace("+ ", "") == CLEAN


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "it is empty"),
        (rule("/a"), "line 1: criteria start with"),
        (HEADING + rule("/a")[1:], "line 2: it starts with neither"),
        (HEADING + "\npcr 10 any", "line 3: a PCR's number"),
        (HEADING + "pcr 1 abc", "line 2: a PCR's value"),
        (HEADING + "period 0", "line 2: the period"),
        (HEADING + "violations maybe", "line 2: write 'violations allow'"),
        (HEADING + "".join(f"require /{n}\n" for n in range(33)), "more than 32"),
    ],
    ids=range(8),
)
def test_a_fault_in_criteria_is_named_with_its_line(tmp_path, text, fault):
    (tmp_path / "bad").write_text(text)
    assert fault in zia("attest", "diff", tmp_path / "bad", tmp_path / "bad", status=6)


LONG = "usr/lib/" + "long-" * 30 + "/libdeep.so.1"
CODE = {
    "usr/bin/script": (0o755, b"#!/bin/sh\n"),
    "usr/lib/big.so": (0o644, b"\x7fELF" + bytes(200_001)),
    LONG: (0o644, b"\x7fELF"),
    "usr/lib/modules/zia.ko.xz": (0o644, b"\xfd7zXZ"),
}
CONTROL = b"Package: a\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n"


@pytest.fixture
def tree(tmp_path):
    files = CODE | {
        "usr/share/readme": (0o644, b"words" * 1000),
        "usr/share/empty": (0o644, b""),
        "DEBIAN/control": (0o644, CONTROL),
        "DEBIAN/postinst": (0o755, b"#!/bin/sh\ntrue\n"),
    }
    for name, (mode, contents) in files.items():
        path = tmp_path / "tree" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(mode)
    (tmp_path / "tree/DEBIAN").chmod(0o755)
    (tmp_path / "tree/usr/bin/link").symlink_to("script")
    return tmp_path / "tree"


def test_a_baseline_from_a_folder_has_its_code_alone(tree):
    os.mkfifo(tree / "usr/bin/pipe", 0o755)
    expected = [rule(f"{tree}/{name}", CODE[name][1]) for name in sorted(CODE)]
    assert zia("attest", "baseline", tree / "usr") == HEADING + "".join(expected)
    assert "cannot find" in zia("attest", "baseline", tree / "absent", status=3)


def test_a_baseline_has_a_compressed_module_in_both_forms(tmp_path):
    image = os.urandom(100_000) + bytes(500_000)
    packed = lzma.compress(image, check=lzma.CHECK_CRC32)
    (tmp_path / "a.ko.xz").write_bytes(packed)
    (tmp_path / "cut.ko.xz").write_bytes(packed[:-1])
    expected = [("a.ko", image), ("a.ko.xz", packed), ("cut.ko.xz", packed[:-1])]
    rules = "".join(rule(f"{tmp_path}/{name}", data) for name, data in expected)
    assert zia("attest", "baseline", tmp_path) == HEADING + rules


def test_a_baseline_from_a_package_has_its_scripts_too(tree, tmp_path):
    package = tmp_path / "a.deb"
    subprocess.run(["dpkg-deb", "-Zgzip", "--build", tree, package], check=True)
    expected = [rule(f"/{name}", CODE[name][1]) for name in sorted(CODE)]
    expected.append(rule("a.deb:postinst", b"#!/bin/sh\ntrue\n"))
    assert zia("attest", "baseline", package) == HEADING + "".join(expected)

    package.write_bytes(package.read_bytes()[:-200])
    assert "is not a whole Debian package" in zia("attest", "baseline", package, status=6)
