# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += attest

# The verifier and the prover, for tests that carry their messages and change them on the way.
ATTEST_TEST_LIBRARY := $(B)/tests/attest/attest.so
TEST_TARGETS += $(ATTEST_TEST_LIBRARY)

$(ATTEST_TEST_LIBRARY): private LIBS += -shared $(TPM_LIBS) $(ZIA_ATTEST_LIBS) $(COMMON_LIBS)
$(ATTEST_TEST_LIBRARY): $(call objects,$(filter-out %/carrier.c,$(ZIA_ATTEST_SOURCES))) \
		$(ZIA_SHARED) $(COMMON)
	$(LINK)
