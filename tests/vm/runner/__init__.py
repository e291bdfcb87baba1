# SPDX-License-Identifier: GPL-2.0-or-later
"""The host's side of tests/vm/run."""
