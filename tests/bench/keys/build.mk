# SPDX-License-Identifier: GPL-2.0-or-later

SIGN_COST_SOURCES := $(wildcard tests/bench/keys/sign-cost/*.c)
SIGN_COST := $(B)/tests/bench/keys/sign-cost/sign-cost

C_SOURCES += $(SIGN_COST_SOURCES)
BENCH_TARGETS += $(SIGN_COST)

$(B)/tests/bench/keys/%: private FLAGS += $(call pkg-cflags,p11-kit-1)
$(call objects,$(SIGN_COST_SOURCES)): | packages-test
$(SIGN_COST): private LIBS += -lcrypto
$(SIGN_COST): $(call objects,$(SIGN_COST_SOURCES))
	$(LINK)
