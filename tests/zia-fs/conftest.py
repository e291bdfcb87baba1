# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from stack import stack_on
from support.zia import FILE_SYSTEMS

KINDS = [pytest.param(kind, marks=[pytest.mark.full] * (kind != "ext4")) for kind in FILE_SYSTEMS]


@pytest.fixture(scope="session", params=KINDS)
def volume(request):
    with stack_on(request.param) as stack:
        yield stack


@pytest.fixture
def here(volume):
    return volume.new_folder()
