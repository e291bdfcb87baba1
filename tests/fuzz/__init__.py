# SPDX-License-Identifier: GPL-2.0-or-later
"""Fuzzers of the product's parsers and modules. Documentation/testing.md describes them."""
