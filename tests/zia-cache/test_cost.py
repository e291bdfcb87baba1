# SPDX-License-Identifier: GPL-2.0-or-later
"""Budgets and deadlines, on the instruction clock. Run with -s to see the figures."""

import json
import subprocess

import pytest

from remote_guest import guest_command

pytestmark = [pytest.mark.host, pytest.mark.full]


@pytest.fixture(scope="module")
def figures():
    command = guest_command("measure.py", "--icount")
    measured = json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))
    print(json.dumps(measured, indent=2))
    return measured


@pytest.mark.parametrize(("state", "budget"), [("clean", 0.5e9), ("dirty", 2.5e9)])
def test_securing_256_mib_is_within_its_budget(figures, state, budget):
    wiping_alone = 256 << 20
    assert wiping_alone < figures["securing"][state] < budget


@pytest.mark.parametrize("work", ["read", "write"])
def test_ageing_adds_at_most_five_percent_to_cached_calls(figures, work):
    assert figures["ageing"][work] <= 1.05 * figures["not ageing"][work]


@pytest.mark.parametrize("page", ["written", "read", "dirty"])
def test_an_idle_page_lasts_from_one_delay_to_two(figures, page):
    assert 2.9 <= figures["seconds"][page] <= 6


def test_an_idle_key_lasts_at_most_two_delays(figures):
    assert 1 <= figures["seconds"]["keys"] <= 6


def test_only_the_pages_in_use_stay(figures):
    assert figures["seconds"]["pages in use"] == 2


def test_without_a_delay_a_mapping_gets_a_second(figures):
    assert 0.9 <= figures["seconds"]["mapped with no delay"] <= 2


def test_files_are_wiped_two_seconds_after_the_last_answer(figures):
    assert 1 <= figures["seconds"]["silence"] <= 2.1
