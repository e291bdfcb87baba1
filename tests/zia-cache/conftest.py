# SPDX-License-Identifier: GPL-2.0-or-later

import os

import pytest

import rig
from support import mock_token, zia
from support.ncr_ioctl import Device


@pytest.fixture(scope="session")
def ncr():
    rig.TOKEN_SECOND.write_text("60000")  # No stall of the host is then a departure.
    device = Device()
    yield device
    mock_token.remove_all(device)
    rig.TOKEN_SECOND.write_text("1000")


@pytest.fixture(scope="session")
def owner(ncr):
    presence = rig.Presence(mock_token.MockToken(ncr))
    yield presence
    presence.leave()


@pytest.fixture(scope="session")
def disk():
    with zia.lower_file_system("ext4") as folder:
        yield folder


@pytest.fixture
def make_mount(owner, disk):
    made = []

    def make(folder=disk, keks=owner.token.keks, ttl=rig.NEVER):
        made.append(rig.Mount.make(folder, *rig.new_root(keks, os.urandom(32)), ttl))
        return made[-1]

    yield make
    for mount in made:
        mount.unmount()


@pytest.fixture
def mount(make_mount):
    return make_mount()


@pytest.fixture(scope="session")
def small_disk():
    with zia.lower_file_system("ext4", mib=16) as folder:
        yield folder
