# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from stack import stack_on
from support.zia import FILE_SYSTEMS

OLD = "format 1"
KINDS = [pytest.param(kind, marks=[pytest.mark.full] * (kind != "ext4")) for kind in FILE_SYSTEMS]


@pytest.fixture(scope="session", params=[*KINDS, pytest.param(OLD, marks=pytest.mark.full)])
def volume(request):
    kind, version = ("ext4", 1) if request.param == OLD else (request.param, 2)
    with stack_on(kind, version=version) as stack:
        yield stack


@pytest.fixture
def here(volume):
    return volume.new_folder()
