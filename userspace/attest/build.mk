# SPDX-License-Identifier: GPL-2.0-or-later
#
# zia-token links $(ATTEST_VERIFIER) and $(ATTEST_VERIFIER_LIBS); zia links $(ATTEST_COMMANDS),
# which includes it, and $(ATTEST_LIBS). Both come before $(ZIA_COMMON) and $(COMMON).

ATTEST_SOURCES := $(wildcard userspace/attest/*.c)
ATTEST_AGENT_SOURCES := $(wildcard userspace/attest/agent/*.c)
ATTEST_COMMAND_SOURCES := $(wildcard userspace/attest/command/*.c)
ATTEST_AGENT := $(B)/userspace/attest/zia-attest
ATTEST_VERIFIER := $(B)/userspace/attest/attest.a
ATTEST_COMMANDS := $(call objects,$(ATTEST_COMMAND_SOURCES)) $(ATTEST_VERIFIER)
ATTEST_VERIFIER_LIBS := $(call pkg-libs,tss2-mu hogweed nettle gmp libsodium)
ATTEST_LIBS := $(call pkg-libs,tss2-sys tss2-tcti-device) -llzma $(ATTEST_VERIFIER_LIBS)
INITRAMFS_DIR := $(DATADIR)/initramfs-tools
IMA_POLICY := $(DATADIR)/zia/ima-policy

C_SOURCES += $(ATTEST_SOURCES) $(ATTEST_AGENT_SOURCES) $(ATTEST_COMMAND_SOURCES)
TARGETS += $(ATTEST_AGENT)
INSTALLS += install-attest

$(B)/userspace/attest/%: private FLAGS += -Ilib/include -D_FILE_OFFSET_BITS=64 \
	-DVERSION='"$(VERSION)"' -DBINDIR='"$(BINDIR)"' -DIMA_POLICY='"$(IMA_POLICY)"' \
	$(call pkg-cflags,tss2-sys hogweed libsodium)
$(ATTEST_VERIFIER): $(call objects,$(ATTEST_SOURCES))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^
$(ATTEST_AGENT): private LIBS += $(ATTEST_LIBS) $(COMMON_LIBS)
$(ATTEST_AGENT): $(call objects,$(ATTEST_AGENT_SOURCES)) $(ATTEST_VERIFIER) $(ZIA_COMMON) \
		$(COMMON) $(LIBNCR)
	$(LINK)

install-attest:
	$(Q)install -D -m 755 $(ATTEST_AGENT) '$(DESTDIR)$(BINDIR)/zia-attest'
	$(Q)install -D -m 644 userspace/attest/ima-policy '$(DESTDIR)$(IMA_POLICY)'
	$(Q)install -D -m 755 userspace/attest/initramfs-hook '$(DESTDIR)$(INITRAMFS_DIR)/hooks/zia'
	$(Q)install -D -m 755 userspace/attest/initramfs-script \
		'$(DESTDIR)$(INITRAMFS_DIR)/scripts/init-top/00-zia'
	$(Q)$(call install-filled,userspace/attest/zia-attest.service,$(SYSTEMD_UNIT_DIR))
