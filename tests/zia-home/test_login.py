# SPDX-License-Identifier: GPL-2.0-or-later
"""pam_zia.so under su. "make test-install" has it under login and sshd."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

SU = ["su", "-", "alice"]
PROMPT = "Recovery code, or Enter to try the token: "


@pytest.fixture(autouse=True)
def pam(laptop, home):
    laptop.alice("echo 'echo precious; exit' >.profile")
    config = Path("/etc/pam.d/su-l")
    before = config.read_text()
    config.write_text(f"session requisite pam_zia.so\n{before}")
    yield
    config.write_text(before)
    laptop.lock()


def on_terminal(*answers):
    """All that su shows, with an answer typed at each prompt."""
    ours, theirs = pty.openpty()
    shown, answers = "", list(answers)
    with subprocess.Popen(SU, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        try:
            while more := os.read(ours, 4096).decode():
                shown += more
                if shown.endswith(PROMPT):
                    os.write(ours, answers.pop(0).encode())
        except OSError:
            pass
        finally:
            os.close(ours)
    return shown.replace("\r", "")


def test_an_open_home_is_entered_without_a_word():
    shown = on_terminal()
    assert shown.endswith("precious\n") and "lock" not in shown


def test_without_a_terminal_the_login_is_refused_with_the_reason(laptop):
    laptop.lock()
    done = subprocess.run(SU, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Your files are locked: they were locked with 'zia lock'.")
    assert subprocess.run(["su", "-", "bob", "-c", "true"]).returncode == 0


def test_the_recovery_code_lets_her_in(laptop):
    laptop.lock()
    shown = on_terminal("wrong\n", laptop.site.domain.code.lower() + "\n")
    assert "the recovery code is wrong" in shown and "open for 8 hours" in shown
    assert shown.endswith("precious\n") and laptop.site.domain.code.lower() not in shown


def test_enter_undoes_a_lock_and_she_is_warned_of_an_end(laptop):
    laptop.token.unlock("--for=25m")
    laptop.lock()
    try:
        shown = on_terminal(*["\n"] * 5)
    finally:
        laptop.token.unlock()
    assert "unlock ends within" in shown and shown.endswith("precious\n")
