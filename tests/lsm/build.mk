# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += lsm

LSM_HELPERS := $(basename $(wildcard tests/lsm/*.c))
C_SOURCES += $(LSM_HELPERS:=.c)
TEST_TARGETS += $(LSM_HELPERS:%=$(B)/%)

$(LSM_HELPERS:%=$(B)/%): %: %.o
	$(LINK)
