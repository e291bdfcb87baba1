# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += keys

TEST_MODULES += tests/keys/liar/liar.ko
