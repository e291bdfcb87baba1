# SPDX-License-Identifier: GPL-2.0-or-later
"""The search finds what it promises to, so that finding nothing means something."""

import random

import pytest

from support.residue import CHUNK, WINDOW, Piece, Search

pytestmark = pytest.mark.host

SECRET = random.Random(1).randbytes(67)
SEARCH = Search({"key": SECRET})


@pytest.mark.parametrize(("order", "step"), [("as it is", 1), ("reversed", -1)])
def test_every_window_is_found_at_every_alignment(order, step):
    form = SECRET[::step]
    for start in range(len(form) - WINDOW + 1):
        for address in range(8):
            data = bytes(address) + form[start : start + WINDOW]
            assert SEARCH.in_bytes(data) == {Piece("key", order, address, WINDOW)}
            assert SEARCH.in_bytes(data[:-1]) == set()


@pytest.mark.parametrize("bits", [32, 64])
def test_the_words_of_a_hash_are_found(bits):
    size = bits // 8
    words = [int.from_bytes(SECRET[at : at + size], "big") for at in range(0, 32, size)]
    data = b"".join(word.to_bytes(size, "little") for word in words)
    assert SEARCH.in_bytes(data) == {Piece("key", f"{bits}-bit words swapped", 0, 32)}


def test_a_file_is_searched_across_chunks_and_past_holes(tmp_path):
    addresses = [CHUNK - 5, (3 << 30) + 1]
    with (tmp_path / "ram").open("wb") as file:
        file.write(b"\xff" * CHUNK)
        for address in addresses:
            file.seek(address)
            file.write(SECRET[:WINDOW])
    assert [piece.address for piece in SEARCH.in_file(tmp_path / "ram")] == addresses
