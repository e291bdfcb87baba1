# SPDX-License-Identifier: GPL-2.0-or-later
import random

import pytest

from support.ncr_ioctl import Device, setting


@pytest.fixture
def ncr():
    with Device() as device:
        yield device


@pytest.fixture
def legacy():
    with setting("legacy", 1):
        yield


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a failure can be repeated."""
    return random.Random(request.node.name)


@pytest.fixture
def limit(request):
    """How many vectors to take from each file: all of them in a full run."""
    return None if request.config.getoption("full") else 12


@pytest.fixture
def rounds(request):
    """How many random inputs to try."""
    return 60 if request.config.getoption("full") else 6
