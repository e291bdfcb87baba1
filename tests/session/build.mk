# SPDX-License-Identifier: GPL-2.0-or-later

ICOUNT_SUITES += session
HOST_SUITES += session
