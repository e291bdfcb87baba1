# SPDX-License-Identifier: GPL-2.0-or-later
"""Alice has a real token, and Bob has none."""

import os
import tempfile
from pathlib import Path

import pytest

from laptop import Laptop
from support.ncr_ioctl import setting
from support.zia import lower_file_system, run
from support.zia_token import site


@pytest.fixture(scope="session")
def laptop():
    """A second is long, since a stall of the guest would give root's programs an error."""
    with (
        setting("token_second_ms", 10_000),
        lower_file_system("ext4") as disk,
        site() as made,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in made.domain.variables.items():
            patch.setenv(name, str(value))
        made.folder.chmod(0o755)
        made.domain.code_file.chmod(0o644)
        Path("/run/zia").symlink_to(made.domain.host)
        for user in "alice", "bob":
            run("useradd", "--no-create-home", "--shell=/bin/bash", "--home-dir=/", user)
        yield Laptop(made, disk)
        os.unlink("/run/zia")


@pytest.fixture
def plain_home(laptop):
    """Alice's home, in a new folder that stands for /home."""
    parent = Path(tempfile.mkdtemp(dir=laptop.disk))
    parent.chmod(0o755)
    home = laptop.move_to(parent / "alice")
    yield home
    laptop.unlock()
    if home.is_mount():
        run("umount", "--recursive", "--lazy", home)


@pytest.fixture
def home(laptop, plain_home):
    laptop.alice("chmod 755 .; zia init ../.alice; chmod 755 ../.alice", before="chmod 777 ..")
    run("mount", "-t", "zia", plain_home.parent / ".alice", plain_home)
    return plain_home
