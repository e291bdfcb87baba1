# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += limits
