# SPDX-License-Identifier: GPL-2.0-or-later
"""The verdicts and the report. Nothing is timed here."""

import json
import random
from xml.etree import ElementTree as ET

import pytest

import chart
import table
from native import measure_timing
from support.figures import Comparison, Growth, Leakage, Quantity, from_json, to_json


@pytest.mark.parametrize(
    ("figure", "row"),
    [
        (Comparison("w", 19, {"a": 10}), "| w | 19 | a | 10 | 1.900 |"),
        (Growth("g", "op", (1, 10), (5, 6), (50, 500)), "| g | 1 → 10 | op | 5 → 6 | 50 → 500 |"),
        (Quantity("q", 40, "trips"), "| q | 40 trips |"),
        (Leakage("w", 9, 4.0, 0), "| w | 9 | 0.000% | 4.0 | none found |"),
        (Leakage("w", 9, 5.0, 0), "| w | 9 | 0.000% | 5.0 | **found** |"),
        (Leakage("w", 9, 5.0, 0, is_control=True), "| w | 9 | 0.000% | 5.0 | found |"),
        (Leakage("w", 9, 4.0, 0, is_control=True), "| w | 9 | 0.000% | 4.0 | **none found** |"),
    ],
)
def test_a_figure_passes_through_json_into_its_row(figure, row):
    assert row in table.tables([from_json(json.loads(json.dumps(to_json(figure))))])


def test_numbers_have_three_digits():
    values = 0.5, 590, 999.7, 212042, 6615380
    assert list(map(table.number, values)) == ["0.5", "590", "1 k", "212 k", "6.62 M"]


def test_the_chart_places_each_cost_by_its_ratio():
    svg = ET.fromstring(chart.draw({"Keys": [Comparison("<a> & b", 40, {"peer": 10})]}))
    assert "<a> & b / peer" in svg.itertext()
    assert float(svg.findall("{*}circle")[-1].get("cx")) == chart.position(4) > chart.position(1)


@pytest.mark.parametrize(("leak", "holds"), [(0, True), (0.002, False), (1, False)])
def test_the_timing_check_sees_a_leak_among_large_disturbances(leak, holds):
    rng = random.Random(1)
    coins = [rng.random() < 0.5 for _ in range(10_000)]
    samples = [(rng.gauss(1 + leak * c, 0.01) + 50 * (rng.random() < 0.05), c) for c in coins]
    assert measure_timing.judge("work", samples).holds == holds
