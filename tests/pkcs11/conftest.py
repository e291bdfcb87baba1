# SPDX-License-Identifier: GPL-2.0-or-later
"""Each test gets an initialized module and an empty system store."""

import shutil
from collections.abc import Iterator

import pytest

from support.cryptoki import Module, Session
from support.ncr_ioctl import setting
from support.tokens import STORE


@pytest.fixture(scope="session")
def loaded() -> Module:
    return Module()


@pytest.fixture
def module(loaded: Module) -> Iterator[Module]:
    for entry in STORE.glob("*"):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    with loaded:
        yield loaded


@pytest.fixture
def session(module: Module) -> Session:
    return module.open()


@pytest.fixture
def legacy() -> Iterator[None]:
    with setting("legacy", "Y"):
        yield
