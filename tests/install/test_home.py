# SPDX-License-Identifier: GPL-2.0-or-later
"""The story of Documentation/home.md, on a machine of its own. Each test builds on those before."""

import re
import shlex
from types import SimpleNamespace

import pytest

from debian_guest import FILES, running
from support.manual import sections
from support.shell import outside_make

GUIDE = sections("home.md")
PASSWORD = "correct horse"
TOKEN = "runuser -u pi -- zia-token"
# login hangs its terminal up, which expect would take for the end.
CONSOLE = 'script --quiet --command "login alice" /dev/null'
SSH = "ssh -o StrictHostKeyChecking=no alice@localhost"
LOCKED = "Your files are locked: "
MANIFEST = """cd /home/alice/work
find . -printf '%p %y %m %U:%G %l %T@\\n' -type f -printf '%s %n\\n' | sort
find . -type f -print0 | sort -z | xargs -0 sha256sum
find . -not -type l -print0 | sort -z | xargs -0 getfattr --dump --match=-"""

story = SimpleNamespace()


@pytest.fixture(scope="module")
def guest():
    disk = FILES / "home-disk"
    assert outside_make("cp", "--sparse=always", FILES / "disk", disk) == (0, "")
    with running(disk) as guest:
        yield guest
    disk.unlink()


def at_terminal(guest, command, *, typed="", code="\\004"):
    """All that is shown. It answers the prompts, and has the shell run TYPED."""
    script = f"""set timeout 300
        spawn {command}
        expect {{
            assword: {{ send "{PASSWORD}\\r"; exp_continue }}
            "try the token: " {{ send "{code}\\r"; exp_continue }}
            "Remove it?" {{ send "y\\r"; exp_continue }}
            "READY>" {{ send {{{typed}; exit}}; send "\\r"; exp_continue }}
            timeout {{ exit 1 }}
            eof
        }}"""
    return guest.run(f"expect -c {shlex.quote(script)}").replace("\r", "")


def leave(guest):
    guest.run("pkill -STOP -x zia-token")
    guest.wait_for("zia status | grep 'state  *away'")


def test_she_moves_her_own_home_in_from_the_console(guest):
    said = guest.run(f"""
        useradd --create-home pi
        useradd --create-home --shell /bin/bash alice
        echo 'alice:{PASSWORD}' | chpasswd
        echo 'alice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice
        echo 'PS1="READY>"' >>/home/alice/.profile
        echo velvet otter quarry lantern >/run/pin
        echo y | {TOKEN} setup --interface lo --pin-file /run/pin --pin-cost 1 >/run/setup 2>&1 &
        until grep -q 'zia pair' /run/setup; do kill -0 $!; sleep 1; done
        echo y | zia pair 127.0.0.1 --user alice
        wait $!
        echo 5000 >/sys/module/ncr/parameters/token_second_ms""")
    (story.code,) = re.findall(r"Recovery code: (\S+)", said)
    guest.run(
        """cp -a /usr/share/doc/ncr-tools work; cd work; echo 'Dear diary' >diary; ln diary again
        ln -s diary link; truncate -s 1G sparse; setfattr -n user.note -v kept diary
        setfacl -m u:pi:r diary; sudo install -m 4755 /usr/bin/id setuid""",
        user="alice",
    )
    story.manifest = guest.run(MANIFEST)
    shown = at_terminal(guest, CONSOLE, typed=GUIDE["Move in"][0].strip())
    assert "B/s" in shown and "The unencrypted original is removed" in shown
    assert guest.run("findmnt -no FSTYPE /home/alice; ls -A /home") == "zia\n.alice\nalice\npi\n"
    assert guest.run(MANIFEST) == story.manifest


def test_she_logs_in_and_works(guest):
    guest.wait_for("! systemctl is-active user@$(id -u alice)")
    work = "sudo cat work/diary; work/setuid -u; passwd -S >out; cut -c-5 out"
    units = "systemctl --user is-enabled zia-presence zia-expiry"
    for login in CONSOLE, SSH:
        shown = at_terminal(guest, login, typed=f"{work}; {units}")
        assert "Dear diary\n0\nalice\nenabled\nenabled\n" in shown


def test_her_work_waits_out_a_departure_and_logins_say_why_they_cannot(guest):
    leave(guest)
    guest.run("systemd-run --uid alice --unit reader sh -c 'sudo cat ~alice/work/diary >/tmp/read'")
    guest.wait_for("grep -l zia_gate /proc/[0-9]*/wchan")
    assert "Permission denied" in guest.run("cat /home/alice/work/diary", 1)
    for login in CONSOLE, SSH, "su - alice":
        assert LOCKED + "the token does not answer" in at_terminal(guest, login)
    guest.run("pkill -CONT -x zia-token")
    guest.wait_for("grep 'Dear diary' /tmp/read")


def test_a_shutdown_with_the_token_dead_waits_for_nobody(guest):
    guest.run("pkill -KILL -x zia-token; rm -r ~pi/.local")
    guest.wait_for("zia status | grep 'away.*unreachable'")
    guest.run("""systemd-run --uid alice --unit stubborn \\
        sh -c 'trap "" TERM; cat ~alice/work/diary 2>/var/tmp/gave-up'""")
    guest.wait_for("grep -l zia_gate /proc/[0-9]*/wchan")
    guest.reboot()
    assert "Permission denied" in guest.run("cat /var/tmp/gave-up")
    assert "timed out" not in guest.run("journalctl --boot -1 _PID=1")
    assert guest.run("systemctl is-system-running") == "running\n"


def test_the_recovery_code_lets_her_in_and_she_moves_out(guest):
    assert guest.run("findmnt -no FSTYPE /home/alice") == "zia\n"
    typed = "; ".join(["cat work/diary", *GUIDE["Move out"][0].splitlines()])
    shown = at_terminal(guest, CONSOLE, code=story.code, typed=typed)
    assert LOCKED + "nothing can reach the token" in shown
    assert "Dear diary" in shown and "The encrypted copy is removed" in shown
    guest.reboot()
    assert guest.run("grep -w zia /proc/mounts || ls -A /home") == "alice\npi\n"
    assert guest.run(MANIFEST) == story.manifest
    assert LOCKED not in at_terminal(guest, CONSOLE, typed="true")
