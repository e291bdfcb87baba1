# SPDX-License-Identifier: GPL-2.0-or-later

C_SOURCES += tests/support/sieve.c
TEST_TARGETS += $(B)/tests/support/sieve.so

$(B)/tests/support/sieve.so: private LIBS += -shared
$(B)/tests/support/sieve.so: $(B)/tests/support/sieve.o
	$(LINK)

C_SOURCES += tests/support/p11.c
$(B)/tests/support/p11.%: private FLAGS += $(call pkg-cflags,p11-kit-1)
