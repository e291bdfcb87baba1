# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line and the help."""

import os
import re

import pytest

from zia_command import NOT_READY, USAGE, fails, zia

pytestmark = pytest.mark.host


def commands():
    listing = zia("--help").split("Commands:\n")[1].split("\n\n")[0]
    width = len(re.match(r" +\S+(?: \S+)? +", listing)[0])
    return [line[:width].strip() for line in listing.splitlines()]


def test_every_command_has_help():
    assert {"init", "key create", "fsck", "recover"} < set(commands())
    for command in commands():
        text = zia(f"{command} --help")
        assert text == zia(f"help {command}")
        assert text.startswith(f"Usage: zia {command} ")
        assert f"zia {command}" in text.split("Examples:")[1]


def test_a_first_word_lists_its_commands():
    assert re.findall(r"^  (key \w+)", zia("key --help"), re.M) == ["key create", "key restore"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no command is given"),
        ("format", "'format' is not a command"),
        ("key", "'key' needs a second word"),
        ("key drop", "'key drop' is not a command; 'zia key --help'"),
        ("key restore a", "FILE is missing; write 'zia key restore NAME FILE'"),
        ("status now", "'now' is one operand too many"),
        ("status --repair", "status takes no --repair"),
        ("status --jso", "unknown option '--jso'"),
        ("init a --key", "--key needs a value"),
        ("init a --key b --kek c", "give --kek or --key"),
        ("init a --store b", "--store says where a local key is"),
        ("rekey a --store b", "--store says where a local key is"),
        ("recover . b --backups ,", "--backups is empty"),
        ("events --exec=", "--exec is empty"),
        ("scratch a --options ro,remount", "run 'mount -o remount"),
        ("mount a b --options remount", "run 'mount -o remount"),
        ("events --on noon", "not 'noon'"),
        ("events --on ,", "--on is empty"),
        ("events --exec true --json", "--exec takes no --json"),
        ("lock --user no-such-user", "there is no user 'no-such-user'"),
        ("recover a b --password=x", "use --password-file"),
    ],
)
def test_a_wrong_command_line_is_explained(words, cause):
    fails(USAGE, cause, words)


@pytest.mark.skipif(os.path.exists("/dev/ncr"), reason="this host has the module")
def test_without_the_module_it_says_so():
    supported = [int(part) for part in os.uname().release.split(".")[:2]] >= [6, 12]
    fails(NOT_READY, "ncr.ko is not" if supported else "install and boot Linux 6.12", "status")
