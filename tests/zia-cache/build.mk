# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += zia-cache
HOST_SUITES += zia-cache
C_SOURCES += tests/zia-cache/pattern.c
TEST_TARGETS += $(B)/tests/zia-cache/pattern.so

# Vector registers are saved in memory, where a search would find what they held.
$(B)/tests/zia-cache/%: private FLAGS += -mgeneral-regs-only
$(B)/tests/zia-cache/pattern.so: private LIBS += -shared
$(B)/tests/zia-cache/pattern.so: $(B)/tests/zia-cache/pattern.o
	$(LINK)
