# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += netauth-module

LSM_HELPERS := $(basename $(wildcard tests/netauth-module/*.c))
C_SOURCES += $(LSM_HELPERS:=.c)
TEST_TARGETS += $(LSM_HELPERS:%=$(B)/%)

$(LSM_HELPERS:%=$(B)/%): %: %.o
	$(LINK)
