# SPDX-License-Identifier: GPL-2.0-or-later
"""Selects the tests that belong to this run. Being here also makes `support` importable."""

import functools
import sys
from pathlib import Path

import pytest

from support.kernel_features import LACKS_RC4
from support.paths import IN_GUEST, ON_DEBUG_KERNEL, ON_INSTRUCTION_CLOCK


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Forgets another suite's test file of the same name."""
    if isinstance(collector, pytest.Module):
        sys.modules.pop(collector.path.stem, None)


@functools.cache
def has_several_places(suite: Path) -> bool:
    return (suite / "build.mk").read_text().count("_SUITES +=") > 1


def belongs(item: pytest.Item) -> bool:
    marks = {mark.name for mark in item.iter_markers()}
    # A test that is meant for the guest would change the host's kernel and disks.
    if has_several_places(item.path.parent) and not marks & {"host", "guest", "icount"}:
        raise pytest.UsageError(f"{item.nodeid} needs the mark host, guest or icount")
    return (
        ("icount" in marks) == ON_INSTRUCTION_CLOCK
        and ("host" if IN_GUEST else "guest") not in marks
        and not (ON_DEBUG_KERNEL and item.path.name in ("test_cost.py", "test_locks.py"))
        and ("full" not in marks or item.config.getoption("full"))
    )


def pytest_runtest_setup(item: pytest.Item) -> None:
    if LACKS_RC4 and "rc4" in item.name.lower():
        pytest.skip("this kernel has no RC4")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)
