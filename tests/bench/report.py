# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the table, the chart and the JSON. Run by itself, it puts them in the manual."""

import json
import re
import shutil
import sys

import chart
import table
from parts import GROUPS, RESULTS, Part, all_parts
from support.figures import Comparison, Figure, Version, to_json
from support.paths import ROOT

PAGE = ROOT / "Documentation/performance.md"
GENERATED = re.compile(r"(?<=<!-- make bench-publish -->\n).*(?=<!-- end -->)", re.DOTALL)


def markdown(groups: dict[str, list[Figure]]) -> str:
    lines = []
    for group, figures in groups.items():
        if tables := table.tables(figures):
            lines += [f"### {GROUPS[group]}", "", *tables]
    everything = [figure for figures in groups.values() for figure in figures]
    versions = dict.fromkeys(f for f in everything if isinstance(f, Version))
    listed = "; ".join(f"{figure.program} {figure.version}" for figure in versions)
    return "\n".join([*lines, f"Measured with: {listed}.", ""])


def write(parts: list[Part]) -> str:
    """Reports each part's latest figures, and returns the table."""
    groups = {g: [f for part in parts if part.group == g for f in part.figures()] for g in GROUPS}
    results = {group: list(map(to_json, figures)) for group, figures in groups.items()}
    (RESULTS / "results.json").write_text(json.dumps({"version": 1, **results}, indent=1) + "\n")
    comparisons = {
        GROUPS[group]: [f for f in figures if isinstance(f, Comparison)]
        for group, figures in groups.items()
    }
    (RESULTS / "chart.svg").write_text(chart.draw(comparisons))
    text = markdown(groups)
    (RESULTS / "table.md").write_text(text)
    return text


def publish() -> None:
    parts = all_parts()
    if missing := [part.name for part in parts if not part.figures()]:
        sys.exit(f"no figures yet; run: make bench BENCH='{' '.join(missing)}'")
    text = write(parts)
    PAGE.write_text(GENERATED.sub(lambda _: text, PAGE.read_text()))
    shutil.copy(RESULTS / "chart.svg", PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    publish()
