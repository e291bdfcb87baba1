# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += bench
SIGN_COST_SOURCES := $(wildcard tests/bench/sign-cost/*.c)
SIGN_COST := $(B)/tests/bench/sign-cost/sign-cost

C_SOURCES += $(SIGN_COST_SOURCES)
TEST_TARGETS += $(SIGN_COST)
HELP += 'bench: count the instructions in a signature, beside OpenSSL and SoftHSM'

$(B)/tests/bench/%: private FLAGS += $(call pkg-cflags,p11-kit-1)
$(call objects,$(SIGN_COST_SOURCES)): | packages-test
$(SIGN_COST): private LIBS += -lcrypto
$(SIGN_COST): $(call objects,$(SIGN_COST_SOURCES))
	$(LINK)

.PHONY: bench
bench: test-programs packages-test
	@tests/vm/run --icount tests/bench/signatures </dev/null
