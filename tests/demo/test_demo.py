# SPDX-License-Identifier: GPL-2.0-or-later
import os
import subprocess

import pytest

from support.paths import ROOT


@pytest.fixture(scope="module")
def shown():
    outside_make = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    return subprocess.check_output(["make", "demo"], cwd=ROOT, env=outside_make, text=True)


def test_the_demo_serves_a_page_and_is_refused_the_key(shown):
    assert "https://localhost/\nHello from a key that nginx has never seen.\n" in shown
    assert "root\n# ncrtool export web\nncrtool: export refused" in shown


def test_the_demo_locks_a_file_and_resumes(shown):
    locked, resumed = shown.split("# kill -CONT")
    assert "Resource temporarily unavailable" in locked
    assert "# cat copy\nDear diary, the token is in my pocket.\n" in resumed


def test_the_demo_opens_a_file_with_a_security_key(shown):
    unplugged, plugged = shown.split("plugged in again")
    assert "plug in the security key" in unplugged and "The key is on my ring.\n" in plugged


def test_the_demo_runs_a_service_as_its_caller(shown):
    for user in ("alice", "bob"):
        assert f"-u {user} netauth connect 10.77.0.1 7000\n{user}\n" in shown
    assert "-u carol netauth connect 10.77.0.1 7000\nnetauth: cannot connect: the server" in shown
