# SPDX-License-Identifier: GPL-2.0-or-later
"""Helpers that the suites share."""
