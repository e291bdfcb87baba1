# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += zia-links
