# SPDX-License-Identifier: GPL-2.0-or-later
"""The policy language, through 'netauth check'."""

import codecs
import json
import random
import re
import shutil

import pytest

from support import manual
from support.netauth_sites import BAD_INPUT, NOT_FOUND, built
from support.paths import ROOT

pytestmark = pytest.mark.host

PROGRAM = "/usr/bin/env"
SAMPLE = """\
version 1
tunnel wg0
mode permissive
reauthenticate 2min
service imap port 143 loopback
protect port 80 tcp
allow user 7, root group 8 to login service imap address 10.0.0.0/8
deny anyone to connect port 53-54 udp address fd00::1
confine user 9
workers of imap may write ~/mail, "/srv/a b#,"
"""


def compiled(text):
    status, out, errors = built("check", "-", "--json", given=text)
    assert status == 0, errors
    return json.loads(out)


def rules(lines):
    return compiled(f"version 1\n{lines}".encode())["rules"]


def rule(line, verdict, rights, ports=(0, 65535), address=None, **subject):
    place = {"address": address, "first_port": ports[0], "last_port": ports[1]}
    return {"line": line, "verdict": verdict, "rights": rights} | place | subject


def test_each_statement_compiles_to_what_it_says():
    everything = ["bind", "bind udp", "accept", "connect", "connect udp", "use-other-protocols"]
    trees = {"read": [], "execute": [], "write": ["~/mail", "/srv/a b#,"]}
    trees |= {"weak_keys": True, "account": None}
    assert compiled(SAMPLE.encode()) == {
        "permissive": True,
        "tunnel": "wg0",
        "reauthenticate_ms": 120_000,
        "grace_ms": 30_000,
        "handshake_ms": 10_000,
        "services": [{"name": "imap", "port": 143, "loopback": True} | trees],
        "rules": [
            rule(7, "allow", ["login"], (143, 143), "10.0.0.0/8", uid=7, gid=8),
            rule(7, "allow", ["login"], (143, 143), "10.0.0.0/8", uid=0, gid=8),
            rule(8, "deny", ["connect udp"], (53, 54), "fd00::1"),
            rule(6, "deny", ["bind", "accept"], (80, 80)),
            rule(9, "deny", everything, uid=9),
        ],
    }


def shout(text):
    return re.sub(r"\b(?!root|wg0|mail|srv|a\b|b\b|imap port)[a-z]+", lambda m: m[0].upper(), text)


VARIANTS = {
    "crlf": SAMPLE.replace("\n", "\r\n").encode(),
    "cr": SAMPLE.replace("\n", "\r").encode(),
    "bom": codecs.BOM_UTF8 + SAMPLE.encode(),
    "utf-16": SAMPLE.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": SAMPLE.rstrip().encode(),
    "tabs": re.sub(r"(?<!/a) ", "\t", SAMPLE).replace("\n", "\t\n\t").encode(),
    "no-break spaces": re.sub(r"(?<!/a) ", "\xa0", SAMPLE).encode(),
    "capitals": shout(SAMPLE).encode(),
    "comments": SAMPLE.replace("\n", '# caf\xe9, "deny\n').encode("latin-1"),
    "commas": SAMPLE.replace("7, ", "7,").replace("mail, ", "mail , ").encode(),
    "a space before the unit": SAMPLE.replace("2min", "120 s").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_how_the_file_was_saved_makes_no_difference(variant):
    assert VARIANTS[variant] != SAMPLE.encode()
    assert compiled(VARIANTS[variant]) == compiled(SAMPLE.encode())


def test_lists_give_every_combination():
    made = rules("allow user 1, 2 group 3, 4 to bind port 5, 6, 7 address ::1, ::2")
    distinct = {(r["uid"], r["gid"], r["first_port"], r["address"]) for r in made}
    assert len(distinct) == len(made) == 24


def test_addresses_have_one_form():
    made = rules("deny anyone to bind address ::FFFF:1.2.3.4, [::1], 0.0.0.0/0, ::/0, 1.2.3.4/32")
    assert [r["address"] for r in made] == ["1.2.3.4", "::1", "0.0.0.0/0", None, "1.2.3.4"]


def test_two_paths_of_a_file_are_one_program(tmp_path):
    (tmp_path / "link").symlink_to(PROGRAM)
    made = rules(f'allow program "{PROGRAM}", "{tmp_path}/link" to bind')
    assert [r["program"] for r in made] == [str(PROGRAM)] * 2


@pytest.mark.parametrize("loose", ["bin", "bin/tool", "links"])
def test_no_rule_allows_a_program_that_others_could_replace(tmp_path, loose):
    for folder in "bin", "links":
        (tmp_path / folder).mkdir(0o755)
    shutil.copy(PROGRAM, tmp_path / "bin/tool")
    (tmp_path / "links/tool").symlink_to("../bin/tool")
    (tmp_path / "tool").symlink_to(tmp_path / "links/tool")
    line = f'program "{tmp_path}/tool" to bind'
    assert len(rules(f"allow {line}")) == 1
    (tmp_path / loose).chmod(0o757)
    status, _, errors = built("check", "-", given=f"version 1\nallow {line}".encode())
    assert status == BAD_INPUT and re.search(f"others than root can change '.*/{loose}',", errors)
    assert len(rules(f"deny {line}")) == 1


ERRORS = {
    "permit anyone to bind": "expected allow, deny, protect",
    "allow alice to bind": "expected 'user', 'group', 'program' or 'anyone', but found 'alice'",
    "allow user no-such-user to bind": "there is no user 'no-such-user'",
    "allow user ROOT to bind": "there is no user 'ROOT'",
    "allow group no-such-group to bind": "there is no group 'no-such-group'",
    "allow user 4294967295 to bind": "there is no user '4294967295'",
    "allow user 1 2 to bind": "expected 'to', or a comma, but found '2'",
    "allow user 1,, 2 to bind": "expected a user's name, but found ','",
    "allow user 1 user 2 to bind": "'user' is there twice",
    "allow anyone to": "use-other-protocols, but the line ends",
    "allow anyone to listen": "but found 'listen'",
    "allow anyone to bind port": "expected a port, but the line ends",
    "allow anyone to bind port 65536": "'65536' is not a port",
    "allow anyone to bind port 9-8": "'9-8' is not a port",
    "allow anyone to bind port -1": "'-1' is not a port",
    "allow anyone to bind port 8,080": "the port '080' starts with a zero",
    "allow anyone to bind port 80 443": "expected a comma",
    "allow anyone to bind service web port 1": "one 'port' or 'service', but found 'port'",
    "allow anyone to bind service mail": "there is no service 'mail'",
    "allow anyone to bind address example.org": "'example.org' is not an address",
    "allow anyone to bind address 010.0.0.1": "'010.0.0.1' is not an address",
    "allow anyone to bind address 10.0.0.0/33": "is not an address",
    "allow anyone to bind address 10.0.0.1/8": "write 10.0.0.0/8 for the network, or 10.0.0.1 for",
    "allow anyone to bind service web udp": "'udp' does not go with",
    "allow anyone to accept udp": "'udp' goes only with bind and connect",
    "deny anyone to use-other-protocols port 1": "takes no address, port or protocol",
    f'allow program "{PROGRAM}" to login': "cannot see a remote user's program",
    "deny group root to login": "never has root's group",
    "allow group 8, 0 to connect, login": "never has root's group",
    "allow program sh to bind": "needs its whole path",
    "allow program /nowhere to bind": "cannot find the program '/nowhere': No such file",
    "allow program /etc to bind": "'/etc' is not an executable file",
    f'allow program "{ROOT}/tests/vm/run" to bind': "is a script",
    'allow user "root to bind': "a quotation mark is not closed",
    "protect": "expected 'port'",
    "confine user 1 port 2": "expected the end of the line, but found 'port'",
    "service WEB port 81": "line 2 already has the service web on port 80",
    "service other port 80": "line 2 already has the service web on port 80",
    "service other port 0": "'0' is not a port from 1 to 65535",
    "service 1st port 1": "'1st' cannot name a service",
    "tunnel wg1": "line 3 already sets 'tunnel'",
    "mode off": "expected 'enforcing' or 'permissive'",
    "grace 60": "'60' is not a time",
    "grace 1.5s": "'1.5s' is not a time",
    "grace 99ms": "from 100ms to 24h",
    "grace 99999999999999999999999h": "from 100ms to 24h",
    "workers of web may read usr": "must start with / or ~/",
    "workers of web may read ~bob": "must start with / or ~/",
    "workers of web may read /%h": "may have ~ or one %u",
    "workers of web may read /a /b": "expected a comma",
    "workers of web may read /srv/#old": "a path runs into '#'",
    "workers of web may touch /a": "expected 'read', 'write' or 'execute'",
    "\x1b[2J": r"but found '\x1b[2J'",
}


@pytest.mark.parametrize("line", ERRORS, ids=range(len(ERRORS)))
def test_an_error_has_its_file_line_and_cause(tmp_path, line):
    path = tmp_path / "policy"
    path.write_text(f"version 1\r\nservice web port 80\r\ntunnel wg0\r\n\r\n{line}\r\n# end\r\n")
    status, out, errors = built("check", path)
    first, last = errors.splitlines()
    assert (status, out) == (BAD_INPUT, "")
    assert first.startswith(f"netauth: {path}:5: ") and ERRORS[line] in first
    assert last == f"netauth: {path} has 1 error; the policy in force is unchanged"


def test_several_errors_are_reported_at_once():
    errors = built("check", "-", given=b"version 1\n" + b"what\n" * 30)[2]
    assert re.findall(r":(\d+): ", errors) == [str(line) for line in range(2, 22)]
    assert "has 30 errors" in errors


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", ":1: the first statement must be 'version 1'"),
        (b"# note\ntunnel wg0\n", ":2: the first statement must be 'version 1'"),
        (b"version 2\nnew words\n", ":1: version '2' is unknown"),
        (b"version 1\n" + b"#" * (8 << 20), "larger than 8 MiB"),
    ],
    ids=["empty", "no version", "newer", "huge"],
)
def test_a_file_that_is_no_policy_is_refused(text, cause):
    status, _, errors = built("check", "-", given=text)
    assert status == BAD_INPUT and cause in errors


def test_a_missing_file_is_named(tmp_path):
    status, _, errors = built("check", "--config", tmp_path)
    assert status == NOT_FOUND and f"{tmp_path}/policy" in errors


def test_the_limit_on_rules_is_exact():
    def check(count):
        lines = (f"allow user {i} to bind port {i}\n" for i in range(count))
        return built("check", "-", given=("version 1\n" + "".join(lines)).encode())

    assert check(10_000)[:2] == (0, "standard input: 10000 rules, 0 services, no errors\n")
    assert check(40_000)[0] == 0
    status, _, errors = check(40_001)
    assert status == BAD_INPUT and ":40002: a policy may have at most 40000 rules" in errors


def test_one_line_cannot_multiply_beyond_the_limit():
    many = ",".join(map(str, range(1, 1 << 16)))
    text = f"version 1\nallow user {many} group {many} to bind port {many}"
    assert "at most 40000 rules" in built("check", "-", given=text.encode())[2]


def test_a_service_that_nothing_can_reach_gets_a_warning():
    status, _, errors = built("check", "-", given=b"version 1\nservice a port 1\n")
    assert status == 0 and ":2: nothing can reach a" in errors
    assert built("check", "-", given=b"version 1\nservice a port 1 loopback\n")[2] == ""


def test_mangled_policies_are_refused_or_read_but_never_crash():
    chance = random.Random(1)
    pieces = re.findall(r"\s|\S+", SAMPLE) + ['"', ",", "#", "[", "]", "/", "-", "\0", "\xff", "%"]
    statuses = set()
    for _ in range(200):
        text = re.findall(r"\s|\S+", SAMPLE)
        for _ in range(chance.randint(1, 4)):
            text[chance.randrange(len(text))] = chance.choice(pieces)
        statuses.add(built("check", "-", "--json", given="".join(text).encode("latin-1"))[0])
    assert statuses == {0, BAD_INPUT}


def test_the_references_example_is_a_policy():
    ((text,),) = manual.sections("man/netauth-policy.5.md", "policy").values()
    assert len(compiled(text.replace("/usr/bin/netauth", f'"{PROGRAM}"').encode())["rules"]) == 11


HOSTS = f"version 1\nhost mail {'B' * 42}A= 10.77.0.1, fd77::/64\n"
SERVICES = "version 1\ntunnel wg0\nservice a port 7000\nservice b port 7001 loopback\n"


def checked_beside_hosts(folder, lines):
    (folder / "enrolled").write_text(HOSTS)
    return built("check", "-", "--json", "--config", folder, given=(SERVICES + lines).encode())


def test_a_rule_names_hosts_and_a_service_its_traits(tmp_path):
    lines = "service c port 1 no-weak-keys as daemon\nallow anyone to connect tcp host MAIL"
    status, out, errors = checked_beside_hosts(tmp_path, lines)
    assert (status, errors) == (0, "")
    policy = json.loads(out)
    assert [each["address"] for each in policy["rules"]] == ["10.77.0.1", "fd77::/64"]
    assert (policy["services"][2]["account"], policy["services"][2]["weak_keys"]) == (
        "daemon",
        False,
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("allow anyone to connect host web", "there is no host 'web'"),
        ("allow anyone to connect host mail address ::1", "one 'address' or 'host'"),
        ("allow anyone to use-other-protocols host mail", "takes no address"),
        ("service c port 1 as root", "no worker may be root"),
        ("service c port 1 as no-such", "there is no user 'no-such'"),
        ("service c port 1 as daemon as bin", "one 'as'"),
    ],
)
def test_hosts_and_accounts_must_exist(tmp_path, line, cause):
    status, _, errors = checked_beside_hosts(tmp_path, line)
    assert status == BAD_INPUT and cause in errors


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("allow anyone to login\ndeny user 7 to login service a", "line 5 decides first"),
        ("deny group 7 to bind\nallow user 8 group 7 to bind port 80 tcp", "line 5 decides first"),
        ("deny user 7 to bind\ndeny user 8 to bind\nallow user 7, 8 to bind", "line 5 decides"),
        (
            "deny anyone to bind tcp\ndeny anyone to bind udp\nallow user 7 to bind",
            "line 6 decides",
        ),
        ("allow user 7 to login port 22", "no service has its port"),
        ("allow user root to login", "root is never a remote user"),
        ("allow user 7 to authenticate address 10.76.0.0/24", "no enrolled host has its address"),
        ("allow user 7 to login service a address 127.0.0.1", "no enrolled host has its address"),
        ("allow user 7 to login service b address 127.0.0.1", None),
        ("deny user 7 to login service a\nallow anyone to login", None),
        ("deny user 7 to bind\nallow user 7, 8 to bind", None),
        ("deny user 7 to bind tcp\nallow user 7 to bind", None),
        ("deny user 7 to connect address 10.0.0.0/9\nallow user 7 to connect address ::/0", None),
        ("allow anyone to bind, accept port 80\nprotect port 80", None),
    ],
)
def test_check_warns_of_a_rule_that_can_never_match(tmp_path, lines, cause):
    status, _, errors = checked_beside_hosts(tmp_path, lines)
    last = (SERVICES + lines).count("\n") + 1
    assert status == 0
    assert f":{last}: this rule can never match: {cause}" in errors if cause else not errors
