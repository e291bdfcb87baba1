# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += secrecy
HOST_SUITES += secrecy
C_SOURCES += tests/secrecy/holder.c
TEST_TARGETS += $(B)/tests/secrecy/holder

$(B)/tests/secrecy/%: private FLAGS += -Ilib/include
$(B)/tests/secrecy/holder: $(B)/tests/secrecy/holder.o $(LIBNCR)
	$(LINK)
