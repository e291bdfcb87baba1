# SPDX-License-Identifier: GPL-2.0-or-later
"""Calls the completion function as bash does when Tab is pressed at the end of a line."""

import json
import subprocess

import pytest

from programs import ENVIRONMENT, FOLDERS, USERSPACE, commands, options

SCRIPT = """
compopt() { COMPREPLY+=("<$2>"); }
. "$0"
COMP_LINE=$1 COMP_POINT=${#1}
_ncr_complete "${1%% *}" "${1##*[ =]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def offered(line, folder=None):
    command = ["bash", "-uc", SCRIPT, USERSPACE / "completion/ncr.bash", line]
    done = subprocess.run(command, env=ENVIRONMENT, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return set(done.stdout.splitlines()) - {""}


@pytest.mark.parametrize("program", FOLDERS)
def test_every_command_and_option_is_offered(program):
    names = commands(program)
    assert offered(f"{program} ") == {name.split()[0] for name in names}
    for group in {name.split()[0] for name in names if " " in name}:
        second_words = {name.split()[1] for name in names if name.startswith(group + " ")}
        assert offered(f"{program} {group} ") == second_words
    found = set().union(*(offered(f"{program} {name} --") for name in ["", *names]))
    assert found == options(program)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ncrtool ge", {"generate"}),
        ("ncrtool help ge", {"generate"}),
        ("ncrtool --store /nowhere ge", {"generate"}),
        ("ncrtool nonsense ", set()),
        ("ncrtool generate ", set()),
        ("ncrtool generate web --type ec:p256 --wr", {"--wrappable", "--wrapping"}),
        ("ncrtool generate web --owner roo", {"root"}),
        ("ncrtool generate web --owner=roo", {"root"}),
        ("ncrtool sign web --algorithm rsa-ps", {"rsa-pss"}),
        ("ncrtool store web --json ", {"<default>"}),
        ("ncrtool store web key.pem ", set()),
        ("ncrtool unwrap web --with transport ", {"<default>"}),
        ("ncrtool list -- --js", set()),
        ("ncrtool rotate-master one two ", {"<dirnames>"}),
        ("zia mount lower ", {"<dirnames>"}),
        ("zia domain mark user:alice ", {"trusted", "untrusted"}),
        ("zia-token unlock --pin-file ", {"<default>"}),
        ("netauth why roo", {"root"}),
    ],
)
def test_what_is_offered_suits_the_place(line, words):
    assert offered(line) == words


def test_keys_are_offered_unless_the_shell_would_act_on_their_names(tmp_path):
    """Listing needs the module, so a script answers in the program's place."""
    names = ["web", "web-2.example", "web$(touch ran)", "web;id", "web\nid", "-web", "mail"]
    (tmp_path / "keys").write_text(json.dumps([{"name": name} for name in names], indent=2))
    stand_in = tmp_path / "ncrtool"
    stand_in.write_text(
        '#!/bin/sh\n[ "$*" = "list --json --store here" ] || exec ncrtool "$@"\n'
        "sed '/name/s/$/,/' keys\n"
    )
    stand_in.chmod(0o755)
    for line in "sign --store here ", "wrap x --store=here --with ":
        assert offered(f"./ncrtool {line}", tmp_path) == {"web", "web-2.example", "mail"}
    assert not (tmp_path / "ran").exists()
