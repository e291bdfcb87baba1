# SPDX-License-Identifier: GPL-2.0-or-later
from pathlib import Path

import pytest

from builder import KeySet, Sample
from support import zia


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "lower", KeySet(tmp_path / "key"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def ext4():
    with zia.lower_file_system("ext4") as path:
        yield path


@pytest.fixture
def volume(ext4):
    with zia.volume_in(ext4) as made:
        yield made


@pytest.fixture
def folder(monkeypatch):
    """The working directory: a tmpfs that every user can write to, unmounted with all below it."""
    path = Path("/run/zia-tool")
    path.mkdir(exist_ok=True)
    zia.run("mount", "-t", "tmpfs", "tmpfs", path)
    monkeypatch.chdir(path)
    yield path
    monkeypatch.undo()
    zia.run("umount", "--lazy", path)
    zia.run("rm", "-rf", "/etc/zia/pins")  # The next test has other volumes at the same paths.


@pytest.fixture
def ncr():
    from support.mock_token import remove_all
    from support.ncr_ioctl import Device

    # A token in a thread of a busy guest may take long to answer.
    second = Path("/sys/module/ncr/parameters/token_second_ms")
    second.write_text("5000")
    with Device() as device:
        yield device
        remove_all(device)
    second.write_text("1000")
