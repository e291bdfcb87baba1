# SPDX-License-Identifier: GPL-2.0-or-later
"""These tests run on the instruction clock, where no busy host can make a token seem away."""

import os

import pytest

from support.mock_token import MockToken, remove_all
from support.ncr_ioctl import Device, N


@pytest.fixture
def ncr():
    with Device() as device:
        yield device
        remove_all(device)


@pytest.fixture
def absent(ncr):
    """A token of root's that is not yet attached."""
    return MockToken(ncr)


@pytest.fixture
def token(absent):
    with absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
        yield absent


@pytest.fixture
def watch(ncr):
    descriptor = ncr.call("token_watch")
    yield descriptor
    os.close(descriptor)
