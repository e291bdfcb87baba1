# SPDX-License-Identifier: GPL-2.0-or-later

ICOUNT_SUITES += token-session
HOST_SUITES += token-session
