# SPDX-License-Identifier: GPL-2.0-or-later

C_SOURCES += tests/vm/guest/agent.c
TEST_TARGETS += $(B)/tests/vm/guest/agent

$(B)/tests/vm/guest/agent: $(B)/tests/vm/guest/agent.o
	$(LINK)
