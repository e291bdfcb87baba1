# SPDX-License-Identifier: GPL-2.0-or-later
"""Figures as Markdown tables."""

from collections.abc import Iterable, Iterator

from support.figures import Comparison, Figure, Growth, Leakage, Quantity

Row = tuple[str, ...]


def number(value: float) -> str:
    for scale, suffix in (1e9, " G"), (1e6, " M"), (1e3, " k"), (1, ""):
        if abs(value) >= 0.9995 * scale:
            return f"{value / scale:.3g}{suffix}"
    return f"{value:.2g}"


def table(heading: Row, rows: Iterable[Row]) -> list[str]:
    body = ["| " + " | ".join(row) + " |" for row in rows]
    return ["| " + " | ".join(heading) + " |", "|---" * len(heading) + "|", *body, ""] * bool(body)


def comparison_rows(figure: Comparison) -> Iterator[Row]:
    unit = "" if figure.unit == "instructions" else f" ({figure.unit})"
    ours = figure.work + unit, number(figure.ours)
    for peer, cost in figure.peers.items():
        ratio = figure.ratio(peer)
        shown = f"{ratio:.3f}" if ratio < 10 else f"{ratio:.0f}"
        yield (*ours, peer, number(cost), shown)
        ours = "", ""


def growth_row(figure: Growth) -> Row:
    return (
        figure.what,
        " → ".join(f"{size:,}" for size in figure.sizes),
        figure.operation,
        " → ".join(map(number, figure.costs)),
        " → ".join(map(number, figure.memory or ())),
    )


def quantity_row(figure: Quantity) -> Row:
    return figure.what, f"{number(figure.value)} {figure.unit}"


def leakage_row(figure: Leakage) -> Row:
    verdict = "found" if figure.holds == figure.is_control else "none found"
    return (
        figure.work,
        f"{figure.samples:,}",
        f"{figure.resolution:.3%}",
        f"{figure.t:.1f}",
        verdict if figure.holds else f"**{verdict}**",
    )


def tables(figures: list[Figure]) -> list[str]:
    return [
        *table(
            ("Work", "NCR", "Beside", "Its cost", "NCR / it"),
            (row for f in figures if isinstance(f, Comparison) for row in comparison_rows(f)),
        ),
        *table(
            ("Growth in", "Size", "Operation", "Its cost", "Bytes of memory"),
            (growth_row(f) for f in figures if isinstance(f, Growth)),
        ),
        *table(
            ("Quantity", "Value"),
            (quantity_row(f) for f in figures if isinstance(f, Quantity)),
        ),
        *table(
            ("Fixed against random secrets", "Samples", "Resolution", "Largest t", "Leak"),
            (leakage_row(f) for f in figures if isinstance(f, Leakage)),
        ),
    ]
