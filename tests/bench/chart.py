# SPDX-License-Identifier: GPL-2.0-or-later
"""Comparisons as an SVG chart: each cost as a multiple of the first peer's, on a log scale."""

import math
from collections.abc import Iterator
from html import escape

from support.figures import Comparison

WIDTH, LEFT, RIGHT, LINE = 1060, 490, 990, 19
TICKS = (1 / 64, 1 / 16, 1 / 4, 1, 4, 16, 64, 256)
OURS = "#0b57d0"
PEER_COLOURS = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5230", "#777777")


def position(ratio: float) -> float:
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + (RIGHT - LEFT) * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {attributes}>{escape(words)}</text>'


def line(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>'


def dot(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="{OURS}"/>'


def diamond(x: float, y: float, colour: str) -> str:
    return f'<path d="M{x} {y - 5}l5 5-5 5-5-5z" fill="{colour}"/>'


def row(figure: Comparison, y: int, colours: dict[str, str]) -> Iterator[str]:
    first, *others = figure.peers
    yield text(LEFT - 12, y, f"{figure.work} / {first}".replace("`", ""), 'text-anchor="end"')
    yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#eee"/>'
    for peer in others:
        yield diamond(position(figure.peers[peer] / figure.peers[first]), y, colours[peer])
    yield dot(position(figure.ratio(first)), y)
    yield text(WIDTH - 16, y, f"{figure.ratio(first):.2f}", f'text-anchor="end" fill="{OURS}"')


def group(title: str, figures: list[Comparison], top: int) -> Iterator[str]:
    others = dict.fromkeys(peer for figure in figures for peer in list(figure.peers)[1:])
    colours = {peer: PEER_COLOURS[i % len(PEER_COLOURS)] for i, peer in enumerate(others)}
    yield text(16, top, title, 'font-weight="bold"')
    x = 160
    for peer, colour in colours.items():
        yield diamond(x, top, colour)
        yield text(x + 9, top, peer)
        x += 7 * len(peer) + 28
    for tick in TICKS:
        bottom = top + LINE * len(figures) + 8
        yield line(position(tick), top + 10, bottom, "#444" if tick == 1 else "#ddd")
    for number, figure in enumerate(figures, 1):
        yield from row(figure, top + LINE * number, colours)


def draw(groups: dict[str, list[Comparison]]) -> str:
    shapes = [
        text(16, 16, "Cost as a multiple of the peer after the slash. Lower is better."),
        dot(LEFT + 100, 16),
        text(LEFT + 110, 16, "NCR"),
    ]
    for tick in TICKS:
        label = f"{tick:g}" if tick >= 1 else f"1/{1 / tick:g}"
        shapes.append(text(position(tick), 42, label, 'text-anchor="middle"'))
    y = 62
    for title, figures in groups.items():
        if figures:
            shapes += group(title, figures, y)
            y += LINE * (len(figures) + 2)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
            'font-family="sans-serif" font-size="12">',
            f'<rect width="{WIDTH}" height="{y}" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
