# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += pkcs11

C_SOURCES += tests/pkcs11/signers.c tests/pkcs11/claims.c
TEST_TARGETS += $(B)/tests/pkcs11/signers $(B)/tests/pkcs11/claims

$(B)/tests/pkcs11/%: private FLAGS += -Itests/support -Ipkcs11-provider $(call pkg-cflags,p11-kit-1)
$(B)/tests/pkcs11/signers: $(B)/tests/pkcs11/signers.o $(B)/tests/support/p11.o
	$(LINK)
$(B)/tests/pkcs11/claims: $(B)/tests/pkcs11/claims.o $(B)/pkcs11-provider/table.o
	$(LINK)
