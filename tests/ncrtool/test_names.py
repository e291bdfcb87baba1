# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line, names, owners, and what happens when a write fails."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest

from running import (
    BAD_INPUT,
    CONFLICT,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    SYSTEM,
    USAGE,
    attempt,
    fails,
    fill,
    listing,
    shell,
    small_disk,
    tool,
)
from support import libncr, manual

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

STORE = Path("/var/lib/ncr/keys")


def test_help_and_version():
    assert b"Examples:" in tool("--help")
    assert b"--password-file FILE" in tool("store --help")
    assert re.fullmatch(rb"ncrtool \d+\.\d+\.\d+\n", tool("--version"))


@pytest.mark.full
def test_every_command_has_help_with_examples():
    commands = re.findall(r"^  ([a-z-]+)  ", tool("--help").decode(), re.MULTILINE)
    commands = [command for command in commands if not command.startswith("-")]
    assert len(commands) == 21
    for command in commands:
        assert f"ncrtool {command}" in tool(f"{command} -h").decode().split("Examples:")[1]


def test_the_manuals_commands_run():
    blocks = [block for part in manual.sections("man/ncrtool.1.md").values() for block in part]
    shell("".join(blocks))
    assert set(listing()) == {"site", "data"}


def test_wrong_command_lines():
    for command, cause in [
        ("", "no command"),
        ("make", "'make' is not a command"),
        ("generate a", "needs --type"),
        ("generate --type aes", "NAME is missing"),
        ("generate a b --type aes", "'b' is one operand too many"),
        ("generate a --type ec:p192", "'ec:p192' is not supported"),
        ("generate a --type aes --export", "unknown option '--export'"),
        ("generate a --type aes --days 1", "takes no --days"),
        ("generate a --type aes --owner nosuch", "no user 'nosuch'"),
        ("generate a --type aes --usage sign,decrypt", "must encrypt, decrypt and sign"),
        ("store a b --password=hunter2", "use --password-file"),
    ]:
        fails(USAGE, cause, command)
    fails(BAD_INPUT, "2040 to 8192", "generate a --type rsa:512")
    fails(USAGE, "only a private key", "generate a --type aes --token")
    fails(NOT_READY, "no token", "generate a --type ec:p256 --token")
    assert listing() == {}


def test_a_name_is_never_replaced():
    tool("--type=P-256 generate a")
    before = tool("public a")
    fails(CONFLICT, "'a' already exists", "generate a --type aes")
    assert tool("public a") == before
    tool("delete a")
    fails(NOT_FOUND, "no key named 'a'", "delete a")


def test_of_concurrent_makers_one_wins():
    command = ["ncrtool", "generate", "a", "--type", "ed25519"]
    makers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(4)]
    assert sorted(maker.wait() for maker in makers) == [0, CONFLICT, CONFLICT, CONFLICT]
    assert len(json.loads(tool("list --json"))) == 1


def test_odd_labels_survive():
    labels = ['a "b"; c=d%41\\ é 鍵'.encode(), b"../../x", b"-\x1b[2J\n\xff\xc2\x9b", b"x" * 1024]
    for label in labels:
        tool("generate --type ed25519 --", label)
    rows = {bytes.fromhex(row["name_hex"]): row for row in listing().values()}
    assert set(rows) == set(labels)
    for label, row in rows.items():
        assert row["name"] == label.decode(errors="replace")
        uri = re.fullmatch(
            r"pkcs11:token=NCR-extra;id=([%0-9A-F]+);object=([\w%.~-]+);type=private", row["uri"]
        )
        assert [unquote_to_bytes(part) for part in uri.groups()] == [
            bytes.fromhex(row["id"]),
            label,
        ]
        assert Path(row["file"]).resolve().parent.parent == STORE
    assert tool("uri", labels[0]).decode() == rows[labels[0]]["uri"] + "\n"
    table = tool("list").decode()
    assert "-\\x1b[2J\\x0a\\xff\\xc2\\x9b " in table
    assert len(table.splitlines()) == 5
    fails(NOT_FOUND, "'\\x1b[2J\\x0a'", "uri", "\x1b[2J\n")
    fails(USAGE, "too long", "generate --type aes", "x" * 1025)
    fails(USAGE, "empty", "generate --type aes", "")


def test_an_ambiguous_name_needs_an_id():
    ncr = libncr.Ncr()
    for number in (1, 2):
        flags = libncr.C["KEY_DECRYPT"] | libncr.C["KEY_EXPORTABLE"]
        key = ncr.make(
            "import", TYPE=libncr.C["TYPE_AES"], SECRET=bytes([number]) * 16, FLAGS=flags
        )
        libncr.Store(STORE).add(
            libncr.Object.of_key("KEY", ncr, key, LABEL=b"a", ID=bytes([number]))
        )
    ncr.close()
    fails(CONFLICT, "choose one with --id", "export a")
    fails(CONFLICT, "ambiguous", "delete a")
    assert tool("export a --id 02") == b"\2" * 16
    tool("delete a --id 02")
    assert tool("export a") == b"\1" * 16
    assert tool("uri a") == b"pkcs11:token=NCR;id=%01;object=a;type=secret-key\n"


def test_a_damaged_key_is_reported_and_can_be_deleted():
    tool("generate good --type aes")
    os.truncate(json.loads(tool("generate a --type generic --json"))["file"], 20)
    fails(BAD_INPUT, "damaged", "sign a")
    fails(CONFLICT, "exists", "generate a --type aes")
    done = attempt("list --json")
    assert (done.returncode, [row["name"] for row in json.loads(done.stdout)]) == (6, ["good"])
    tool("delete a")
    assert set(listing()) == {"good"}


def test_another_store():
    tool("generate a --type aes --store other")
    assert listing() == {}
    assert set(listing(env=os.environ | {"NCR_STORE": "other"})) == {"a"}


def test_owners(alice):
    tool("generate a --type ed25519 --owner www-data")
    signature = tool("sign a", user="www-data")
    fails(REFUSED, "another user's", "sign a", user=alice)
    tool("verify a - /dev/null", stdin=signature, user=alice)
    fails(REFUSED, "only root", "delete a", user="www-data")
    fails(REFUSED, "change who can use", "chown a", alice, user="www-data")

    tool("chown a", alice)
    assert tool("sign a", user=alice) == signature
    fails(REFUSED, "another user's", "sign a", user="www-data")
    tool("chown a :www-data")
    assert tool("sign a", user="www-data") == signature
    tool("chown a", f"{alice}:")
    fails(REFUSED, "another user's", "sign a", user="www-data")


def test_a_users_own_store(alice):
    fails(REFUSED, "another user", "generate mine --type aes --owner root", user=alice)
    fails(REFUSED, "only root", "init", user=alice)
    made = json.loads(tool("generate mine --type aes --json", user=alice))
    assert (made["owner"], made["store"]) == (alice, f"/home/{alice}/.local/share/ncr/keys")
    assert listing() == {}


def test_a_failed_write_to_standard_output_is_noticed():
    tool("generate a --type ed25519")
    with open("/dev/full", "wb") as full:
        for command in ("public a", "sign a", "list"):
            fails(SYSTEM, "No space left", command, stdout=full)
    fails(SYSTEM, "standard output", "sign a", preexec_fn=lambda: os.close(1))


def test_a_full_disk_loses_nothing():
    tool("generate a --type ed25519")
    certificate = tool("cert a --subject CN=a")
    with small_disk(STORE):
        filler = fill(STORE)
        for command in ("generate b --type ed25519", "cert a --subject CN=b", "chown a nobody"):
            fails(SYSTEM, "space", command)
        filler.unlink()
        assert {name: row["owner"] for name, row in listing().items()} == {"a": "root"}
        assert tool("cert a") == certificate
        tool("generate b --type ed25519")
