# SPDX-License-Identifier: GPL-2.0-or-later
import os
import shutil
from pathlib import Path

import pytest

HOUSEMATES = {"lodger": 4200, "alice": 4201}


@pytest.fixture(scope="session")
def one_cpu():
    """On a busy host, emulated CPUs that wait for each other make programs slow to start."""
    second = Path("/sys/devices/system/cpu/cpu1/online")
    second.write_text("0")
    yield
    second.write_text("1")


@pytest.fixture
def fresh(tmp_path, monkeypatch, one_cpu):
    """An empty system store, and an empty working directory."""
    shutil.rmtree("/var/lib/ncr/keys", ignore_errors=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def alice():
    """A user with an empty home, which another account names too."""
    home, passwd = Path("/home/ncr-alice"), Path("/etc/passwd")
    before = passwd.read_text()
    accounts = [f"ncr-{name}:*:{uid}:{uid}::{home}:/bin/sh\n" for name, uid in HOUSEMATES.items()]
    passwd.write_text(before + "".join(accounts))
    home.mkdir(0o700, parents=True)
    os.chown(home, 4201, 4201)
    yield "ncr-alice"
    passwd.write_text(before)
    shutil.rmtree(home)
