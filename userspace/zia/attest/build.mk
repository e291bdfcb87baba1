# SPDX-License-Identifier: GPL-2.0-or-later
#
# Both ends of attestation. A user puts $(ZIA_ATTEST) before $(ZIA_SHARED), and links
# $(ZIA_ATTEST_LIBS). One that talks to a TPM links $(TPM_LIBS) too.

ZIA_ATTEST := $(B)/userspace/zia/attest/attest.a
ZIA_ATTEST_SOURCES := $(wildcard userspace/zia/attest/*.c)
ZIA_ATTEST_LIBS := $(call pkg-libs,tss2-mu hogweed nettle gmp libsodium)
TPM_LIBS := $(call pkg-libs,tss2-sys tss2-tcti-device)
IMA_POLICY := $(DATADIR)/zia/ima-policy
ZIA_ATTEST_FLAGS := -Ilib/include -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' \
	-DBINDIR='"$(BINDIR)"' -DIMA_POLICY='"$(IMA_POLICY)"' \
	$(call pkg-cflags,tss2-sys hogweed libsodium)

C_SOURCES += $(ZIA_ATTEST_SOURCES)

$(B)/userspace/zia/attest/%: private FLAGS += $(ZIA_ATTEST_FLAGS)
$(ZIA_ATTEST): $(call objects,$(ZIA_ATTEST_SOURCES))
	$(ARCHIVE)
