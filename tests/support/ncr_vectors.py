# SPDX-License-Identifier: GPL-2.0-or-later
"""Readers for the published vectors in Debian's python3-cryptography-vectors."""

import re
from collections.abc import Iterator
from pathlib import Path

import cryptography_vectors  # type: ignore

VECTORS = Path(cryptography_vectors.__file__).parent


class Vector(dict[str, str]):
    """Fields by lower-case name. `section` is the last heading in brackets."""

    def hex(self, name: str) -> bytes:
        text = self[name]
        return bytes.fromhex("0" * (len(text) % 2) + text)

    def number(self, name: str) -> int:
        return int(self[name], 16)


def nist(name: str, first: str, limit: int | None = None, spaced: bool = False) -> list[Vector]:
    """Records of `NAME = value` lines, each begun by the field `first`.

    A field that stands between a heading and a first record, or apart from a record, is inherited,
    unless the records are `spaced`: they then have blank lines within them.
    With `limit`, takes that many records, evenly spaced.
    """
    text = (VECTORS / name).read_text()
    paragraphs = [text] if spaced else re.split(r"\n\s*\n", text)
    starts = re.compile(rf"^{first}\s*=", flags=re.MULTILINE | re.IGNORECASE)
    step = max(1, len(paragraphs) // limit) | 1 if limit else 1
    records: list[Vector] = []
    shared = Vector()
    for index, paragraph in enumerate(paragraphs):
        is_record = starts.search(paragraph)
        if is_record and index % step:
            continue
        for piece in re.split(rf"(?im)^(?={first}\s*=)", paragraph):
            if starts.match(piece):
                records.append(Vector(shared | _fields(piece)))
            else:
                shared |= _fields(piece)
    assert records, name
    return records


def _fields(text: str) -> dict[str, str]:
    fields = {key.lower(): value for key, value in re.findall(r"(?m)^(\w+) *= *(.*?) *$", text)}
    if headings := re.findall(r"(?m)^\[(.*)\]", text):
        fields["section"] = headings[-1]
    return fields | ({"result": "F"} if re.search(r"(?m)^FAIL", text) else {})


def _labelled(text: str) -> Iterator[tuple[str, bytes]]:
    for label, digits in re.findall(r"(?m)^# (.*?): *\n((?:[0-9a-f ]+\n)+)", text):
        number = "".join(digits.split())
        yield label, bytes.fromhex("0" * (len(number) % 2) + number)


def rsa_labs(name: str) -> tuple[dict[str, bytes], list[tuple[bytes, bytes]]]:
    """The last key of a file in RSA Laboratories' layout, and its messages with their results."""
    text = (VECTORS / name).read_text().rpartition("# Private key")[2]
    values = list(_labelled(text))
    names = ("n", "e", "d", "p", "q", "dp", "dq", "qinv")
    key = {f"rsa_{part}": value for part, (_, value) in zip(names, values, strict=False)}
    messages = [value for label, value in values if label.startswith("Message")]
    results = [value for label, value in values if label in ("Encryption", "Signature")]
    assert messages
    return key, list(zip(messages, results, strict=True))
