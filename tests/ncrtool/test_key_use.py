# SPDX-License-Identifier: GPL-2.0-or-later
"""Limits, counts and named tokens, from the command line."""

import json
import re
from pathlib import Path

import pytest

from running import CONFLICT, NOT_FOUND, REFUSED, USAGE, fails, listing, says, shell, tool
from support import cgroups

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]


def test_a_key_is_kept_to_its_service_and_its_uses_show():
    said = says("generate web --type ec:p256 --owner nobody --service nginx --rate 2/day")
    assert "taken to be in /system.slice" in said
    fails(REFUSED, "cgroup /system.slice/nginx.service", "sign web", user="nobody")
    with cgroups.inside("/system.slice/nginx.service"):
        tool("sign web", user="nobody")
        tool("sign web", user="nobody")
        fails(REFUSED, "2 uses in 86400 s", "sign web", user="nobody")
    key = listing()["web"]
    assert (key["uses"], key["refusals"], key["last_use"]["user"]) == (2, 2, "nobody")

    tool("limit web --rate none --service none --last-day 2099-12-31 --audit")
    tool("cert web --subject CN=web --days 1")
    key = listing()["web"]
    assert (key["last_second"], key["flags"]) == (4102444799, ["audited"])
    assert "cgroup" not in key and "rate" not in key
    assert key["created"] < key["certificate_expires"]
    assert re.search(rf" {key['uses']} +2 .* by root +0d +20.*until 2099", tool("list").decode())


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--rate 5", "is no rate"),
        ("--rate 5/fortnight", "not a time"),
        ("--last-day 2099-02-30", "is no day"),
        ("--last-day 2001-01-01", "is over"),
        ("--cgroup /", "every process"),
        ("--cgroup /a/../b", "a cgroup is a path"),
        ("--service a;b", "not the name of a service"),
    ],
)
def test_a_bad_limit_makes_no_key(option, cause):
    fails(USAGE, cause, f"generate web --type aes {option}")
    assert listing() == {}


def test_metrics_keep_a_name_as_text():
    tool("generate --type generic", 'a"b\\\n')
    tool("sign", 'a"b\\\n')
    lines = tool("list --prometheus").decode().splitlines()
    series = r'\w+(\{(\w+="([^"\\]|\\["\\])*",?)+\})? \d+'
    assert [line for line in lines if not re.fullmatch(f"# (HELP|TYPE) .*|{series}", line)] == []
    assert [line[-2:] for line in lines if line.startswith("ncr_key_uses_total{")] == [" 1"]


def test_named_tokens_are_made_listed_and_removed(alice):
    tool("token create dns --owner nobody")
    tool("token create", "her own", user=alice)
    fails(CONFLICT, "already", "token create dns")
    tool("generate zone --type ed25519 --in dns")
    tool("generate mine --type aes --in", "her own", user=alice)
    fails(CONFLICT, "for nobody alone", "generate other --type aes --in dns --owner root")
    fails(NOT_FOUND, "no key named", "sign zone")
    fails(NOT_FOUND, "no token called", "sign zone --in dns", user=alice)
    assert tool("uri mine --in", "her own", user=alice).startswith(b"pkcs11:token=her%20own;")
    tokens = {row["label"]: row["keys"] for row in json.loads(tool("token list --json"))}
    assert tokens == {"dns": 1, "her own": 1}
    assert set(listing()) == {"zone"}

    fails(CONFLICT, "add --force", "token delete dns")
    tool("token delete dns --force")
    assert list(Path("/var/lib/ncr/keys").rglob("*.key")) == []


def test_a_user_wraps_and_another_product_unwraps(alice):
    kek = "11" * 32
    tool("store kek - --type aes:256 --format hex --wrapping", stdin=kek.encode(), user=alice)
    tool("generate pair --type ec:p384 --exportable --wrappable", user=alice)
    fails(REFUSED, "only exportable keys, bare", "wrap pair --with kek", user=alice)
    wrapped = tool("wrap pair --with kek --bare", user=alice)
    Path("wrapped").write_bytes(wrapped)
    opened = f"openssl enc -d -id-aes256-wrap-pad -iv A65959A6 -K {kek} <wrapped"
    public = tool("public pair", user=alice)
    assert shell(f"{opened} | openssl pkey -inform DER -pubout") == public
    tool("unwrap back - --with kek --type ec:p384", stdin=wrapped, user=alice)
    assert tool("public back", user=alice) == public
