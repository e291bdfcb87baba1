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
    ("within", "beyond"),
    [
        (Comparison("w", 19, {"a": 10}, {"a": 2}), Comparison("w", 21, {"a": 10}, {"a": 2})),
        (Growth("g", "op", (100, 1000), (100, 149)), Growth("g", "op", (100, 1000), (100, 151))),
        (
            Growth("g", "op", (100, 1000), (1, 1), (50, 500)),
            Growth("g", "op", (100, 1000), (1, 1), (50, 600)),
        ),
        (Quantity("q", 40, "trips", 40), Quantity("q", 41, "trips", 40)),
        (Leakage("w", 9, 4.0, 0), Leakage("w", 9, 5.0, 0)),
        (Leakage("w", 9, 5.0, 0, is_control=True), Leakage("w", 9, 4.0, 0, is_control=True)),
    ],
)
def test_the_table_marks_a_figure_beyond_its_bound(within, beyond):
    for figure, holds in (within, True), (beyond, False):
        reread = from_json(json.loads(json.dumps(to_json(figure))))
        assert reread.holds == holds
        assert ("**" in "".join(table.tables([reread]))) != holds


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
