# SPDX-License-Identifier: GPL-2.0-or-later
import os
import tempfile
from pathlib import Path

import pytest

from support.libncr import Ncr, Store


@pytest.fixture
def top():
    """Where a store can be made, on a path that every user can follow."""
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=memory) as folder:
        os.chmod(folder, 0o755)
        yield Path(folder, "keys")


@pytest.fixture
def store(top):
    return Store(top)


@pytest.fixture
def ncr():
    connection = Ncr()
    yield connection
    connection.close()
