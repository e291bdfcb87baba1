# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += harness
TEST_MODULES += tests/harness/fault/fault.ko
