# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += pkcs11
ICOUNT_SUITES += pkcs11

C_SOURCES += tests/pkcs11/cost.c
TEST_TARGETS += $(B)/tests/pkcs11/cost

$(B)/tests/pkcs11/%: private FLAGS += $(call pkg-cflags,p11-kit-1)
$(B)/tests/pkcs11/cost: $(B)/tests/pkcs11/cost.o
	$(LINK)
