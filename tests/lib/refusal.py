# SPDX-License-Identifier: GPL-2.0-or-later
"""Checking a failure's errno and its message."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def refused(number: int, words: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        assert error.errno == number, error
        assert words in (error.strerror or ""), error
    else:
        raise AssertionError(f"it succeeded, and did not give '{os.strerror(number)}'")
