# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += netauth-tool
HOST_SUITES += netauth-tool

COUNTER_SOURCES := $(wildcard Documentation/examples/counter-*.c)
NETAUTH_PROGRAMS := $(patsubst %.c,$(B)/%,$(COUNTER_SOURCES) tests/netauth-tool/polling.c)

C_SOURCES += $(COUNTER_SOURCES) tests/netauth-tool/polling.c
TEST_TARGETS += $(NETAUTH_PROGRAMS)

$(B)/tests/netauth-tool/% $(B)/Documentation/examples/counter-%: \
	private FLAGS += -Ilib/netauth/include
$(NETAUTH_PROGRAMS): %: %.o $(LIBNETAUTH) $(LIBNCR)
	$(LINK)

NSS_MOCK := $(B)/tests/netauth-tool/libnss_mock.so.2

C_SOURCES += tests/netauth-tool/directory.c
TEST_TARGETS += $(NSS_MOCK)

$(NSS_MOCK): private LIBS += -shared
$(NSS_MOCK): $(B)/tests/netauth-tool/directory.o
	$(LINK)
