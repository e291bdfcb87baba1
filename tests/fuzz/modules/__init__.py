# SPDX-License-Identifier: GPL-2.0-or-later
"""The targets that run in the guest."""
