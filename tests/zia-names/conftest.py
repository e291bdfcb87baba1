# SPDX-License-Identifier: GPL-2.0-or-later
import os
from types import SimpleNamespace

import pytest

from support.mock_token import remove_all
from support.ncr_ioctl import setting
from support.zia import FILE_SYSTEMS
from support.zia_fixtures import disks, make_mount, ncr
from support.zia_mount import ALICE, BOB, KekSet, Token, acting_as, new_kek


@pytest.fixture
def vol(make_mount):
    return make_mount()


@pytest.fixture(
    params=[
        pytest.param(kind, marks=[] if kind in ("ext4", "tmpfs") else [pytest.mark.full])
        for kind in FILE_SYSTEMS
    ]
)
def any_vol(make_mount, request):
    return make_mount(kind=request.param)


@pytest.fixture(scope="session")
def tokens(ncr):
    group = new_kek()
    with (
        setting("token_second_ms", 3000),
        Token(ncr, ALICE, group).running() as alice,
        Token(ncr, BOB, group).running() as bob,
    ):
        yield SimpleNamespace(alice=alice, bob=bob, group=group)
    remove_all(ncr)


@pytest.fixture
def team(tokens):
    """Alice and Bob, both present, with a KEK each and one that they share."""
    for token in (tokens.alice, tokens.bob):
        token.come_back()
    return tokens


@pytest.fixture
def home(team, make_mount):
    """Alice's volume, with a directory for the team. No file mode keeps anyone out."""
    mount = make_mount(KekSet(team.alice.own))
    os.chown(mount.lower, ALICE, ALICE)
    mount.shared = KekSet(team.alice.own | team.group)
    umask = os.umask(0)
    mount.lower.chmod(0o777)
    with acting_as(ALICE):
        (mount / "shared").mkdir()
        mount.shared.take(mount / "shared")
        (mount / "private").mkdir()
        (mount / "private/diary").write_text("private")
        (mount / "shared/plan").write_text("shared")
    yield mount
    os.umask(umask)
