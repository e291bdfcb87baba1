# SPDX-License-Identifier: GPL-2.0-or-later
"""This suite sets its scenes with the helpers and fixtures of two others."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location

import pytest

import failing
from support.mock_token import remove_all
from support.ncr_ioctl import setting
from support.paths import ROOT


def borrow(suite, *fixtures):
    folder = ROOT / "tests" / suite
    sys.path.append(str(folder))
    spec = spec_from_file_location(f"{suite}-fixtures", folder / "conftest.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    globals().update({name: getattr(module, name) for name in fixtures})


borrow("lsm", "roomy", "hooks", "host", "tunnel", "world")
borrow("zia-names", "ncr", "disks", "make_mount")


@pytest.fixture
def token(ncr):
    """Root's. It never seems to leave by itself."""
    token = import_module("namespace").Token(ncr, 0, {})
    with setting("token_second_ms", 60_000), token.running() as running:
        running.come_back()
        yield running
    remove_all(ncr)


@pytest.fixture(scope="session")
def aimed():
    failing.aim()
