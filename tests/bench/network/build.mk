# SPDX-License-Identifier: GPL-2.0-or-later

NETWORK_BENCH := $(B)/tests/bench/network

C_SOURCES += $(wildcard tests/bench/network/*.c)
BENCH_TARGETS += $(NETWORK_BENCH)/calls $(NETWORK_BENCH)/visit

$(NETWORK_BENCH)/%: private FLAGS += -Ilib/netauth/include
$(NETWORK_BENCH)/calls: $(NETWORK_BENCH)/calls.o $(NETWORK_BENCH)/clock.o
	$(LINK)
$(NETWORK_BENCH)/visit: $(NETWORK_BENCH)/visit.o $(NETWORK_BENCH)/clock.o $(LIBNETAUTH) $(LIBNCR)
	$(LINK)
